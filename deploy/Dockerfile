# From the top of the repository: docker build -f deploy/Dockerfile -t lookout .
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir 'uv>=0.8' && python -m venv /opt/lookout
WORKDIR /source
COPY . .
# The usual build of torch brings gigabytes of CUDA libraries.
RUN uv pip install --no-cache --compile-bytecode --python /opt/lookout/bin/python \
    --torch-backend cpu --constraint constraints.txt '.[browser]'

FROM python:3.11-slim-bookworm
# For pages with `render: browser`: --build-arg PACKAGES=chromium
ARG PACKAGES=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap git tini $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home lookout \
    && install -d -o lookout -g lookout /workspace
COPY --from=build /opt/lookout /opt/lookout
ENV PATH=/opt/lookout/bin:$PATH LOOKOUT_WORKSPACE=/workspace PYTHONUNBUFFERED=1
USER 1000:1000
WORKDIR /workspace
EXPOSE 4200 4300
HEALTHCHECK --interval=30s --timeout=10s --start-period=3m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 4300); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "lookout"]
CMD ["up", "--host", "0.0.0.0", "--console-host", "0.0.0.0", "--console-url", "http://127.0.0.1:4300"]
