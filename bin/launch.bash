# shellcheck shell=bash
# Shared by the commands in this directory: builds a module if its sources have changed, then runs it.

# Whether the module's last build is missing or older than anything that goes into it.
is_stale() {
  local stamp=$1/target/launch.stamp
  [[ -f $stamp ]] || return 0
  [[ -n $(find "$root/pom.xml" "$root"/*/pom.xml "$root"/*/src/main "$1/src" -newer "$stamp" -print -quit) ]]
}

build() {
  local module=$1 target=$root/$1/target
  if ! command -v mvn >/dev/null; then
    echo "$name: this checkout has to be built, and mvn is not on the PATH. Install Maven 3.8 or later." >&2
    exit 1
  fi
  mkdir -p "$root/target"
  (
    # Several commands may start at once; one builds and the others find its work done.
    if command -v flock >/dev/null; then flock 9; fi
    is_stale "$root/$module" || exit 0
    echo "$name: building (the first time takes a minute or so)..." >&2
    rm -rf "$target/launch.stamp" "${target:?}/lib"
    mkdir -p "$target"
    touch "$target/launch.started"
    cd "$root" || exit 1
    if ! mvn -B -Dquick -DskipTests -Ppeers -pl "$module" -am package >"$root/target/launch.log" 2>&1 </dev/null; then
      grep -m 20 -E 'ERROR|JAVA_HOME' "$root/target/launch.log" >&2
      echo "$name: the build failed. Its whole output is in $root/target/launch.log." >&2
      exit 1
    fi
    mv "$target/launch.started" "$target/launch.stamp"
  ) 9>"$root/target/launch.lock" || exit 1
}

# launch MODULE MAIN-CLASS ARGUMENT...
launch() {
  local module=$1 main=$2
  shift 2
  find_java
  if is_stale "$root/$module"; then build "$module"; fi
  local classes=$root/$module/target/plait-$module.jar
  [[ -d $root/$module/src/main ]] || classes=$root/$module/target/test-classes
  run_java "$classes:$root/$module/target/lib/*" "$main" "$@"
}

# shellcheck source=bin/java.bash
source "$(dirname "${BASH_SOURCE[0]}")/java.bash"
