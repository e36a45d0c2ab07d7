"""What the model options say. They stand apart because `evaluator` starts without Typer."""

HELP = {
    "model": "anthropic/NAME, openai/NAME or gemini/NAME; with --base-url, the server's own name.",
    "base-url": "An OpenAI-compatible server, such as http://127.0.0.1:8080/v1.",
    "budget": "Stop before spending more tokens than this. Run it again to resume.",
    "dry-run": "Send nothing and write nothing. Estimate the calls and tokens.",
}
