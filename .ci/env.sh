# shellcheck shell=bash
# Where .ci/install keeps what Debian lacks: outside the checkout, so that every clone shares it.
cache=${STREAMJOIN_CACHE_DIR:-/var/cache/streamjoin}
# Last on the PATH, so that the libraries' helper programs there shadow nothing.
export PATH=$PATH:/usr/sbin:/sbin:$cache/tools/bin
