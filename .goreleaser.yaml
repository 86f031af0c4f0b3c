# The one release build. packaging/pack.mjs makes the npm packages and the bundles from its binaries.
version: 2
project_name: gitlab-mcp

builds:
  - main: ./cmd/gitlab-mcp
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    files: [LICENSE, README.md, SKILL.md]
    format_overrides:
      - goos: windows
        formats: [zip]

nfpms:
  - formats: [deb]
    description: An MCP server and a command line for GitLab
    maintainer: The gitlab-mcp authors
    license: MIT
    section: devel
    recommends: [ca-certificates]
    suggests: [git]

checksum:
  name_template: checksums.txt
