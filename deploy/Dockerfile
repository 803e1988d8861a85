# Build from the repository's root:
#   docker build -f deploy/Dockerfile -t cortex-cloud .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/usr/local/bin/cortex-cloud ./cmd/cortex-cloud \
 && install -d -o 65532 -g 65532 -m 0700 /out/var/lib/cortex-cloud /out/var/cache/cortex-cloud /out/etc/cortex-cloud

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/ /
ENV XDG_CACHE_HOME=/var/cache/cortex-cloud
# The master key has a volume of its own, so that a copy of the data is never a copy of the key.
VOLUME ["/var/lib/cortex-cloud", "/var/cache/cortex-cloud", "/etc/cortex-cloud"]
EXPOSE 8787
ENTRYPOINT ["/usr/local/bin/cortex-cloud", "--listen", ":8787"]
