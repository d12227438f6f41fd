# Prints the first letter of each word.
initials() {
  echo "$1" | cut -c1
}
