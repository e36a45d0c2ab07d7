"""Where the project is published. Each address is None until something is there."""

REPOSITORY: str | None = None
"""The source repository's web address, such as https://github.com/OWNER/plumbrank."""

SITE: str | None = None
"""The web address of the boards and the manual, with no slash at its end."""

HUB_ORGANISATION: str | None = None
"""The organisation on the Hugging Face Hub that holds a repository for each dataset."""


def source_url(path: str) -> str | None:
    """Of a file or folder of the repository, such as `submissions/systems/ctags`."""
    return REPOSITORY and f"{REPOSITORY}/tree/main/{path}"
