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
  - Guides:
      - quickstart.md
      - your-code.md
      - add-your-tool.md
      - load-datasets.md
  - Method:
      - method.md
      - datasets.md
      - call-graph.md
      - languages.md
      - structure.md
      - search.md
      - changes.md
      - public-sets.md
      - running.md
      - scoring.md
      - statistics.md
      - Widths of the boards: widths.md
      - With a language model:
          - models.md
          - grounding.md
          - agent.md
  - Reference:
      - glossary.md
      - install.md
      - commands.md
      - formats.md
      - keys.md
      - measures.md
      - tasks.md
      - corpora.md
      - Dev twins' scores: dev-scores.md
      - Boards with no runs: wanted.md
      - research.md
      - submit.md
      - errata.md
      - add-a-task.md
      - architecture.md
      - speed.md
      - about.md
