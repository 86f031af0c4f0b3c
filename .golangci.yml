version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, gci, golines]
  settings:
    gci:
      sections: [standard, default, localmodule]
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false
      shorten-comments: false
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
