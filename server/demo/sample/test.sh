source lib/slugify.sh
source lib/initials.sh
failures=0

expect() {
  if [ "$2" = "$3" ]; then
    echo "ok    $1"
  else
    echo "FAIL  $1: expected '$3', got '$2'"
    failures=$((failures + 1))
  fi
}

expect "slugify uses lower case" "$(slugify 'Hello World')" "hello-world"
expect "initials covers every word" "$(initials 'Portable Network Graphics')" "PNG"

exit "$failures"
