# Untried: this image has not been built or run.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /gitlab-mcp ./cmd/gitlab-mcp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /gitlab-mcp /gitlab-mcp
LABEL io.modelcontextprotocol.server.name="io.github.gitlab-mcp/gitlab-mcp"
USER 65532:65532
ENV GITLAB_MCP_HTTP_ADDR=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["/gitlab-mcp"]
CMD ["--http"]
