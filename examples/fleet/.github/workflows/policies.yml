name: Policies

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  INTERLOCK_SERVER: ${{ vars.INTERLOCK_SERVER }}
  # Pin the version that your servers run.
  PACKAGE: github.com/interlock-pdp/interlock/cmd/interlock@latest

jobs:
  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version: stable, cache: false}
      - name: Install
        run: go install "$PACKAGE"
      # A pull request can edit this job, so its key must be one that can change nothing.
      - name: Review
        env:
          INTERLOCK_KEY: ${{ secrets.INTERLOCK_PLAN_KEY }}
        run: |
          status=0
          {
            interlock check . --strict --markdown || status=1
            interlock apply prod --prune --dry-run --markdown || status=1
            interlock backtest prod --since 168h --max-loosened 0 --markdown || status=1
          } > "$RUNNER_TEMP/review.md"
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/review.md"

  deploy:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    concurrency: production
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version: stable, cache: false}
      - name: Install
        run: go install "$PACKAGE"
      - name: Deploy
        env:
          INTERLOCK_KEY: ${{ secrets.INTERLOCK_DEPLOY_KEY }}
        run: |
          interlock apply prod --prune --dry-run
          interlock data put blocked data/blocked.txt
          interlock apply prod --prune
