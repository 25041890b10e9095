# Publishes the lab on GitHub Pages, with any lessons and opening scene in course/. See docs/publishing.md.
name: Publish the site

on:
  workflow_dispatch:
  push:
    branches: [main]
    paths: ["course/**"]

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - name: Build
        run: |
          shopt -s nullglob
          options=()
          for file in course/*.toml course/*.json; do
            if [ "$file" = course/scene.knn.json ]; then options+=(--scene "$file"); else options+=(--lesson "$file"); fi
          done
          knn-lab site _site "${options[@]}"
      - uses: actions/upload-pages-artifact@v3

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
