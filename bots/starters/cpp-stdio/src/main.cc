// Reads a question from each line of stdin, and writes the strategy's answer to stdout.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <random>
#include <string>

#include "bot.h"

namespace {

// The limit is 1,000 bytes. A character that is cut in two becomes a mark of three bytes.
constexpr std::size_t kMaxNoteBytes = 997;

// An exception in the strategy gives up this match, and the process lives on.
Json Reply(const Json& question, std::mt19937& random) {
  try {
    const Answer answer = Choose(question, random);
    return {{"index", answer.index},
            {"note", answer.note.substr(0, kMaxNoteBytes)},
            {"metrics", answer.metrics}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

void Play(std::ostream& answers) {
  std::mt19937 random;
  Json match_id;
  for (std::string line; std::getline(std::cin, line);) {
    const Json question = Json::parse(line);
    if (question.at("match_id") != match_id) {
      match_id = question.at("match_id");
      random.seed(question.at("seed").get<std::uint32_t>());
    }
    const Json reply = Reply(question, random);
    answers << reply.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
  }
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  // Only answers may reach stdout, so what the strategy writes to std::cout goes to stderr.
  std::ostream answers(std::cout.rdbuf(std::cerr.rdbuf()));
  try {
    Play(answers);
  } catch (const std::exception& error) {
    std::cerr << "Cannot read the question: " << error.what() << '\n';
    return 1;
  }
}
