# From the project's root: docker build -f packaging/Dockerfile -t shardwire .
FROM debian:12-slim AS build
WORKDIR /source
COPY scripts scripts
RUN scripts/install build
COPY . .
# A compiler takes up to a gigabyte.
ARG JOBS=2
RUN cmake --preset release && cmake --build --preset release --parallel "$JOBS" \
    && cpack --config build/release/CPackConfig.cmake -B /package

FROM debian:12-slim
RUN --mount=from=build,source=/package,target=/package \
    apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /package/shardwire_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER shardwire
VOLUME /var/lib/shardwire
EXPOSE 7780 7788
ENTRYPOINT ["shardwire"]
# Listening beyond loopback needs SHARDWIRE_LINK_TOKEN.
CMD ["run", "--config", "/etc/shardwire/shardwire.toml", "--listen", "0.0.0.0:7788", "--http", "0.0.0.0:7780"]
