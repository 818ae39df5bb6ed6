version: v2
clean: true
plugins:
  - local: bin/tools/protoc-gen-go
    out: gen
    opt: paths=source_relative
  - local: bin/tools/protoc-gen-go-grpc
    out: gen
    opt: paths=source_relative
