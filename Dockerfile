FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/bookgate ./cmd/bookgate && mkdir -m 700 /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bookgate /bookgate
COPY --from=build --chown=65532:65532 --chmod=700 /out/data /data
USER 65532:65532
ENV BOOKGATE_DATA_DIR=/data SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/bookgate"]
CMD ["serve", "--http", ":8080"]
