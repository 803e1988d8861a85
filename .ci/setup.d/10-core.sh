# The linters, a tracer, a browser and the official MCP clients.
apt_install strace chromium gcc libc6-dev
pip_install ruff==0.17.8 mypy==2.5.0 mcp==2.4.1
[ -x "$CACHE/bin/golangci-lint" ] || GOBIN=$CACHE/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
[ -d "$CACHE/node/node_modules/@modelcontextprotocol/sdk" ] || npm install --silent --prefix "$CACHE/node" @modelcontextprotocol/sdk@1
export NODE_PATH=$CACHE/node/node_modules
