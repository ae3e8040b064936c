FROM docker.io/library/python:3.13-slim

WORKDIR /src
COPY requirements.txt ./
RUN python3 -m venv /opt/saddlewalk \
    && /opt/saddlewalk/bin/pip install --no-cache-dir -r requirements.txt
COPY . ./
RUN /opt/saddlewalk/bin/pip install --no-cache-dir --no-deps .

# /dev/shm stays writable under --read-only, and Matplotlib needs somewhere for its font list.
ENV PATH=/opt/saddlewalk/bin:$PATH \
    PORT=8501 \
    BASE_PATH="" \
    HOME=/dev/shm \
    TMPDIR=/dev/shm
WORKDIR /
USER 10001:10001
EXPOSE 8501
HEALTHCHECK --interval=20s --timeout=5s --start-period=20s \
    CMD ["python3", "-c", "import os, posixpath, urllib.request as r; e = os.environ; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:' + e['PORT'] + posixpath.join('/', e['BASE_PATH'], '_stcore/health'))"]
CMD ["saddlewalk", "--host", "0.0.0.0", "--no-browser"]
