/* A bot for `protocol: stdio` that moves at random. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned long number_after(const char *line, const char *key) {
  return strtoul(strstr(line, key) + strlen(key), NULL, 10);
}

int main(void) {
  char *line = NULL;
  size_t size = 0;
  unsigned long match = 0;
  while (getline(&line, &size, stdin) > 0) {
    if (match != number_after(line, "\"match_id\":")) {
      match = number_after(line, "\"match_id\":");
      srand(number_after(line, "\"seed\":"));
    }
    printf("%lu\n", rand() % number_after(line, "\"legal_move_count\":"));
    fflush(stdout);
  }
  return 0;
}
