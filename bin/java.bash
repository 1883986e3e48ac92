# shellcheck shell=bash
# Finds a Java that is new enough, and runs it. A checkout and the distribution archive share this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
name=$(basename "$0")

fail() {
  echo "$name: $*" >&2
  exit 1
}

# Sets $java.
find_java() {
  local remedy="Install Java 17 or later, and set JAVA_HOME or the PATH to it." path about="" pattern
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  path=$(command -v "$java") || fail "found no $java${JAVA_HOME:+, where JAVA_HOME points}. $remedy"
  # The release file saves starting a second JVM. A version manager's shim has none beside it.
  path=$(readlink -f "$path")
  if [[ -r ${path%/bin/java}/release ]]; then about=$(<"${path%/bin/java}/release"); fi
  pattern='(JAVA_VERSION=|version )"(1\.)?([0-9]+)'
  if ! [[ $about =~ $pattern ]]; then
    about=$("$java" -version 2>&1 </dev/null) || true
    [[ $about =~ $pattern ]] || fail "$path does not run, or is not Java. $remedy It said: $about"
  fi
  ((BASH_REMATCH[3] >= 17)) || fail "$path is Java ${BASH_REMATCH[3]}, which is too old. $remedy"
  [[ $root != *:* ]] || fail "Java cannot load classes from $root, which has a colon in it. Move it elsewhere."
}

# run_java CLASS-PATH MAIN-CLASS ARGUMENT...
run_java() {
  local options
  # Options may stand on several lines. Reaching the end of input is how this read ends.
  read -r -d '' -a options <<<"${PLAIT_JAVA_OPTS:-}" || true
  # A gateway keeps its maps in Chronicle Map. Other commands start sooner without these.
  if [[ ${3:-} == nbd ]]; then
    options+=(--add-opens=java.base/java.lang{,.reflect}"=ALL-UNNAMED"
      --add-exports={java.base/sun.nio.ch,java.base/jdk.internal.ref,jdk.compiler/com.sun.tools.javac.file}"=ALL-UNNAMED")
  fi
  # Native access lets Netty use epoll on JDK 24 and later without a warning.
  exec "$java" --enable-native-access=ALL-UNNAMED ${options[@]+"${options[@]}"} -cp "$@"
}
