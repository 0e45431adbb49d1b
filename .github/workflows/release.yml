# Attaches the files of scripts/release to the release of a tag such as v0.3.0.
# This workflow has not been run.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Build on Debian 12
        run: docker run --rm --volume "$PWD:/source" debian:12 /source/scripts/release
      - name: Check that the tag is the program's version
        run: test -f "build/dist/shardwire_${GITHUB_REF_NAME#v}_amd64.deb"
      - name: Attach the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --notes ""
          gh release upload --clobber "$GITHUB_REF_NAME" build/dist/*
