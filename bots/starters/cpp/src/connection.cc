// Talks to the referee. The bot's play is in strategy.cc; nothing here needs changing.

#include <google/protobuf/util/json_util.h>
#include <grpcpp/grpcpp.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <thread>
#include <unordered_map>

#include "bot.h"
#include "tourney/v1/session.grpc.pb.h"

namespace pb = tourney::v1;

double Match::Number(const std::string& name, double fallback) const {
  const auto found = params.fields().find(name);
  if (found == params.fields().end()) return fallback;
  if (!found->second.has_number_value()) {
    throw std::invalid_argument("the param " + name + " must be a number");
  }
  return found->second.number_value();
}

namespace {

constexpr int kReconnectTries = 60;
constexpr std::chrono::seconds kReconnectPause{1};
constexpr std::size_t kMaxTextBytes = 1000;

std::string Setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

// Cuts between characters, since the protocol's text must be valid UTF-8.
std::string Clip(const std::string& text) {
  if (text.size() <= kMaxTextBytes) return text;
  std::size_t end = kMaxTextBytes;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end);
}

int Choose(const pb::Observation& observation, Match& match) {
  switch (observation.view_case()) {
    case pb::Observation::kBalloonCup:
      return PlayBalloonCup(observation.balloon_cup(), match);
    case pb::Observation::kPickomino:
      return PlayPickomino(observation.pickomino(), match);
    default:
      throw std::invalid_argument("this bot does not play " + match.start.game());
  }
}

// An exception gives up this match only.
pb::Move Answer(const pb::Observation& observation, Match& match) {
  match.move_time = std::chrono::milliseconds(observation.move_time_ms());
  match.bank = std::chrono::milliseconds(observation.bank_ms());
  match.note.clear();
  pb::Move move;
  move.set_observation_id(observation.id());
  try {
    move.set_index(Choose(observation, match));
  } catch (const std::exception& failure) {
    move.set_error(Clip(failure.what()));
  } catch (...) {
    move.set_error("the strategy threw something that is no std::exception");
  }
  move.set_note(Clip(match.note));
  return move;
}

class Connection {
 public:
  // Plays until the referee ends the stream. A remote bot comes back after a drop.
  void Run() {
    if (address_.empty()) {
      throw std::runtime_error("TOURNEY_ADDRESS is not set: start the bot with `tourney run`");
    }
    const std::string json = Setting("TOURNEY_PARAMS", "{}");
    if (!google::protobuf::util::JsonStringToMessage(json, &params_).ok()) {
      throw std::runtime_error("TOURNEY_PARAMS is not a JSON object");
    }
    for (grpc::Status status = Play(); !status.ok(); status = Play()) {
      const bool refused = status.error_code() == grpc::StatusCode::UNAUTHENTICATED && !admitted_;
      if (tls_.empty() || refused || ++failures_ > kReconnectTries) {
        throw std::runtime_error(status.error_message());
      }
      std::cerr << "reconnecting: " << status.error_message() << '\n';
      std::this_thread::sleep_for(kReconnectPause);
    }
  }

 private:
  std::shared_ptr<grpc::ChannelCredentials> Security() const {
    if (tls_.empty()) return grpc::InsecureChannelCredentials();
    grpc::SslCredentialsOptions options;
    if (tls_ != "system") {
      std::ifstream pem(tls_);
      options.pem_root_certs.assign(std::istreambuf_iterator<char>(pem), {});
      if (options.pem_root_certs.empty()) {
        throw std::runtime_error("TOURNEY_TLS: cannot read " + tls_);
      }
    }
    return grpc::SslCredentials(options);
  }

  // One stream, from Hello to its end.
  grpc::Status Play() {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    const auto referee =
        pb::Referee::NewStub(grpc::CreateCustomChannel(address_, Security(), arguments));
    grpc::ClientContext context;
    const auto stream = referee->Play(&context);
    pb::BotMessage greeting;
    greeting.mutable_hello()->set_token(Setting("TOURNEY_TOKEN"));
    greeting.mutable_hello()->set_max_matches(kMaxMatches);
    stream->Write(greeting);  // a write fails only on a stream that has ended, and Finish says why

    std::unordered_map<std::uint32_t, Match> matches;
    for (pb::RefereeMessage message; stream->Read(&message);) {
      admitted_ = true;
      failures_ = 0;
      for (const auto& end : message.ends()) matches.erase(end.match_id());
      for (const auto& start : message.starts()) {
        matches.try_emplace(start.match_id(), start, params_);
      }
      pb::BotMessage reply;
      for (const auto& observation : message.observations()) {
        *reply.add_moves() = Answer(observation, matches.at(observation.match_id()));
      }
      if (reply.moves_size() > 0) stream->Write(reply);
    }
    return stream->Finish();
  }

  std::string address_ = Setting("TOURNEY_ADDRESS");
  std::string tls_ = Setting("TOURNEY_TLS");
  google::protobuf::Struct params_;
  bool admitted_ = false;  // whether the referee has ever accepted the token
  int failures_ = 0;       // streams that have failed since the referee was last heard
};

}  // namespace

int main() {
  try {
    Connection().Run();
    return EXIT_SUCCESS;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return EXIT_FAILURE;
  }
}
