# From the repository's root: docker build -f deploy/Dockerfile -t unbraid .
FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir /source \
    && useradd --system --uid 10001 unbraid \
    && install -d -o unbraid -m 0700 /data

USER unbraid
# The database is /data/unbraid/unbraid.db, and /data/config.toml is used if it is there.
ENV XDG_DATA_HOME=/data NUMBA_CACHE_DIR=/data/cache HF_HOME=/data/cache
WORKDIR /data
VOLUME /data

ENTRYPOINT ["unbraid"]
CMD ["run"]
