# Turns a title into the last part of a URL.
slugify() {
  echo "$1" | tr ' ' '-'
}
