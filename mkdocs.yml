# `make site` builds this into site/. benchmarks/manual.py adds the pages that docs/ lacks.
site_name: causalnlp
site_description: Train text classifiers not to lean on shortcuts, and measure whether that worked.
strict: true
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

nav:
  - First steps:
      - Overview: index.md
      - choosing.md
      - own-data.md
      - glossary.md
  - Guides:
      - papers.md
      - debias.md
      - stress-test.md
      - robust.md
      - edits.md
      - slices.md
      - plugins.md
      - gpu.md
  - Reviews and serving:
      - analyse.md
      - few-labels.md
      - statements.md
      - extraction.md
      - labelling.md
      - serving.md
  - Reference:
      - Command line: commands.md
      - runs.md
      - recipes.md
      - data.md
      - audit.md
      - other-models.md
      - methods.md
      - baselines.md
      - hooks.md
      - Python API: api.md
  - Evidence:
      - results.md
      - reviews_en.md
      - reviews_en_base.md
      - reviews_multi.md
      - reviews_en_terms.md
      - performance.md
  - Development:
      - changelog.md
      - contributing.md
      - architecture.md

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

extra_css: [site.css]

markdown_extensions:
  - pymdownx.superfences: {preserve_tabs: true}
  - toc: {permalink: true}

hooks: [benchmarks/manual.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
