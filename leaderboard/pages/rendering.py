"""The generated pages and downloads, by their paths in the site."""

import json
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from evaluator.explain.causes import CAUSES
from evaluator.matching.scripts.verdicts import MEANINGS
from evaluator.measures import reference_markdown
from groundtruth import loading as catalog
from groundtruth.building.recipes import RECIPES
from groundtruth.publishing import addresses
from leaderboard.boards import findings, indexing, layout, profiles
from leaderboard.boards.account import Account
from leaderboard.boards.columns import columns_of
from leaderboard.boards.judged import hearings_of
from leaderboard.boards.model_boards import model_boards
from leaderboard.boards.ranking import Ranking
from leaderboard.pages import cells, downloads, escaping
from leaderboard.pages.charts import chart_of
from leaderboard.pages.commands import programs
from submissions.formats.schemas import json_schemas
from submissions.registry.folder import SystemFolder


def generated_files(
    rankings: list[Ranking], systems: list[SystemFolder], trial: Account | None = None
) -> dict[str, str]:
    systems = sorted(systems, key=lambda system: (system.entry.baseline, system.title.lower()))
    everyone = [profiles.profile_of(system, rankings) for system in systems]
    released = {dataset.manifest.name for dataset in catalog.datasets()}
    editions = layout.editions_of(rankings)
    with_models = [] if trial else model_boards()

    def renderer(shown: list[Ranking], language: str | None = None) -> Callable[..., str]:
        imported = [n for n, r in RECIPES.items() if r.imported and language in (None, r.language)]
        templates = _templates(
            rankings=shown,
            scored=[ranking for ranking in shown if ranking.showings],
            trial=trial,
            unreleased=[name for name in imported if name not in released],
            labels=layout.labels_of(shown),
            everyone=everyone,
            entrants=[profile for profile in everyone if profile.belongs_beside(shown)],
            editions=editions,
            model_boards=with_models if language in (None, "python") else [],
            language=language,
        )
        return lambda template, **values: templates.get_template(f"{template}.md").render(values)

    render = renderer(rankings)
    files = {
        "boards/index.md": render("boards"),
        "systems/index.md": render("systems"),
        "judged.md": render("judged", hearings=hearings_of(systems)),
        "commands.md": render("commands", programs=programs()),
        "measures.md": reference_markdown(),
    }
    files |= {f"systems/{p.system.name}.md": render("system", profile=p) for p in everyone}
    files |= {f"boards/{b.name}.md": render("model_board", board=b) for b in with_models}
    for edition in editions:
        files |= _edition_files(edition, renderer(edition.rankings, edition.language))
    return files | {f"schemas/{n}.json": json.dumps(s, indent=1) for n, s in json_schemas().items()}


def _edition_files(edition: layout.Edition, render: Callable[..., str]) -> dict[str, str]:
    pages = {"index": "home", "tokens": "tokens", "indexing": "indexing"}
    files = {f"{page}{edition.suffix}.md": render(template) for page, template in pages.items()}
    for ranking in edition.rankings:
        page = f"boards/{ranking.name}.md"
        if ranking.showings:
            shown = {"columns": columns_of(ranking), "chart": chart_of(ranking)}
            files[page] = render("board", ranking=ranking, **shown)
            files |= downloads.board_files(ranking)
        else:
            files[page] = render("empty_board", ranking=ranking)
    return files


def _templates(**shared: Any) -> Environment:
    templates = Environment(
        loader=PackageLoader("leaderboard.pages"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        autoescape=True,
        finalize=escaping.as_text,
    )
    escapers = (escaping.prose, escaping.tab_title, escaping.web_address)
    templates.filters |= cells.FILTERS | {escaper.__name__: escaper for escaper in escapers}
    modules = (addresses, downloads, findings, indexing, layout, profiles)
    templates.globals |= {module.__name__.rpartition(".")[2]: module for module in modules}
    templates.globals |= shared | {"CAUSES": CAUSES | MEANINGS}
    return templates
