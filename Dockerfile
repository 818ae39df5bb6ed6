FROM --platform=$BUILDPLATFORM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/interlock ./cmd/interlock

# The image holds no Postgres, so set INTERLOCK_DATABASE_URL and INTERLOCK_SECRET.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /LICENSE
COPY --from=build /out/interlock /usr/local/bin/interlock
USER 65532:65532
# A container's own loopback cannot be reached through a published port. So serve needs INTERLOCK_TLS_CERT and
# INTERLOCK_TLS_KEY, or INTERLOCK_ALLOW_PLAINTEXT=true where a proxy or a private network protects the traffic.
ENV PATH=/usr/local/bin INTERLOCK_GRPC_ADDR=:7470 INTERLOCK_HTTP_ADDR=:7471
EXPOSE 7470 7471
ENTRYPOINT ["interlock"]
CMD ["serve"]
