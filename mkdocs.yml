# `leaderboard build` writes build/docs. MkDocs and Zensical both build it, so use no hooks here,
# and no plugin but the search that both have.
site_name: plumbrank
site_description: A neutral benchmark for the code-intelligence tools that coding agents use
docs_dir: build/docs
site_dir: build/site
strict: true
use_directory_urls: false  # so that the site also opens from a folder

theme:
  name: material
  variant: classic  # for Zensical
  font: false  # the default loads from another host
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features: [navigation.tabs, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light }

extra_css: [assets/boards.css]
extra_javascript: [assets/boards.js, assets/manual.js]
plugins:
  - search: { separator: '\s+|\b-+' }  # a flag keeps its leading dashes
markdown_extensions:
  - admonition
  - attr_list
  - md_in_html
  - pymdownx.superfences
  - tables
  - toc: { permalink: true }

validation:
  links: { anchors: warn }

not_in_nav: |
  /index-*
  /tokens-*
  /indexing-*
  /judged.md
  /boards/*
  /systems/*

nav:
  - Home: index.md
  - Boards: boards/index.md
  - Systems: systems/index.md
  - Compare: compare.md
  - Queries: queries.md
  - Tokens: tokens.md
  - Indexing: indexing.md
  - Method:
      - Overview: method.md
      - datasets.md
      - call-graph.md
      - structure.md
      - languages.md
      - Search: search.md
      - Code that changes: changes.md
      - Public sets: public-sets.md
      - Grounding and codegen: grounding.md
      - Agents: agent.md
      - Fair running: running.md
      - scoring.md
      - measures.md
      - statistics.md
      - Widths of the boards: widths.md
      - Models and the judge: models.md
  - Manual:
      - quickstart.md
      - glossary.md
      - Your own code: your-code.md
      - load-datasets.md
      - research.md
      - Submit: submit.md
      - add-your-tool.md
      - Dev twins' scores: dev-scores.md
      - Boards with no runs: wanted.md
      - Add a task: add-a-task.md
      - Disputes and errata: errata.md
      - formats.md
      - commands.md
      - architecture.md
      - speed.md
      - about.md
