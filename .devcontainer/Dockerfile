# The course and `make test`, for any system that has Docker. docs/installing.md says how to use it.
FROM debian:13

COPY . /tmp/setup
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates less make sudo \
    && sh /tmp/setup/setup.sh build test \
    && rm -rf /tmp/setup /var/lib/apt/lists/*

# With sudo, so that the other targets can install what they need.
RUN useradd --create-home --shell /bin/bash learner \
    && echo 'learner ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/learner
ENV LANG=C.UTF-8
USER learner
WORKDIR /weft
