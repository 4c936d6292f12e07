FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY app app
COPY static static
COPY templates templates
RUN python -m venv /opt/frusta \
    && /opt/frusta/bin/pip install --no-cache-dir -c constraints.txt ".[postgresql]"

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home frusta && install -d -o frusta -g frusta /data
COPY --from=build /opt/frusta /opt/frusta
ENV PATH=/opt/frusta/bin:$PATH \
    FRUSTA_HOST=0.0.0.0 \
    FRUSTA_PORT=8000 \
    FRUSTA_NO_BROWSER=true \
    FRUSTA_DATABASE=sqlite:////data/presets.db
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["python", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['FRUSTA_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["frusta"]
