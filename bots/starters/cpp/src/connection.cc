// Talks to the referee. The bot's play is in strategy.cc; nothing here needs changing.

#include <google/protobuf/util/json_util.h>
#include <grpcpp/grpcpp.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <unordered_map>

#include "bot.h"
#include "tourney/v1/session.grpc.pb.h"

namespace pb = tourney::v1;

namespace {

constexpr int kReconnectTries = 60;
constexpr std::chrono::seconds kReconnectPause{1};
constexpr int kPingPauseMs = 15000;  // also how long the answer to a ping may take
constexpr std::size_t kMaxTextBytes = 1000;
constexpr std::size_t kMaxNameBytes = 64;
constexpr std::size_t kMaxMetrics = 32;
constexpr std::string_view kCutMark = " [cut]";

std::string Setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

// Marks the cut, and makes it between characters, since the protocol's text must be valid UTF-8.
std::string Cut(const std::string& text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  std::size_t end = max_bytes - kCutMark.size();
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end).append(kCutMark);
}

google::protobuf::Struct ParseObject(const std::string& json, const std::string& what) {
  google::protobuf::Struct object;
  if (!google::protobuf::util::JsonStringToMessage(json, &object).ok()) {
    throw std::runtime_error(what + " is not a JSON object");
  }
  return object;
}

int Choose(const pb::Observation& observation, Match& match) {
  switch (observation.view_case()) {
    case pb::Observation::kBalloonCup:
      return PlayBalloonCup(observation.balloon_cup(), match);
    case pb::Observation::kPickomino:
      return PlayPickomino(observation.pickomino(), match);
    case pb::Observation::kCustom: {
      auto view = ParseObject(observation.custom(), "the view");
      auto& parts = *view.mutable_fields();
      return PlayCustom({parts["state"], parts["legal_moves"].list_value()}, match);
    }
    default:
      throw std::invalid_argument("this bot does not play " + match.start.game());
  }
}

// An exception gives up this match only.
pb::Move Answer(const pb::Observation& observation, Match& match) {
  match.move_time = std::chrono::milliseconds(observation.move_time_ms());
  match.bank = std::chrono::milliseconds(observation.bank_ms());
  match.note.clear();
  match.metrics.clear();
  pb::Move move;
  move.set_observation_id(observation.id());
  try {
    move.set_index(Choose(observation, match));
  } catch (const std::exception& failure) {
    move.set_error(Cut(failure.what(), kMaxTextBytes));
  } catch (...) {
    move.set_error("the strategy threw something that is no std::exception");
  }
  move.set_note(Cut(match.note, kMaxTextBytes));
  move.mutable_metrics()->insert(match.metrics.begin(), match.metrics.end());
  return move;
}

class Connection {
 public:
  // Plays until the referee ends the stream. A remote bot comes back after a drop.
  void Run() {
    if (address_.empty()) {
      throw std::runtime_error("TOURNEY_ADDRESS is not set: start the bot with `tourney run`");
    }
    params_ = ParseObject(Setting("TOURNEY_PARAMS", "{}"), "TOURNEY_PARAMS");
    for (bool first = true;; first = false) {
      const grpc::Status status = Play();
      if (status.ok()) return;
      // After a drop the referee refuses the right token, until it has noticed the drop too.
      const bool refused = first && status.error_code() == grpc::StatusCode::UNAUTHENTICATED;
      if (!remote_ || refused || ++failures_ > kReconnectTries) {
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
    if (remote_) {  // a local bot may be paused while it waits for the answer to a ping
      arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPauseMs);
      arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingPauseMs);
      arguments.SetInt("grpc.http2.ping_timeout_ms", kPingPauseMs);
      arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    }
    const auto referee =
        pb::Referee::NewStub(grpc::CreateCustomChannel(address_, Security(), arguments));
    grpc::ClientContext context;
    const auto stream = referee->Play(&context);
    pb::BotMessage greeting;
    greeting.mutable_hello()->set_token(token_);
    greeting.mutable_hello()->set_max_matches(kMaxMatches);
    greeting.mutable_hello()->set_accepts_params(kAcceptsParams);
    greeting.mutable_hello()->set_ignores_ends(true);
    stream->Write(greeting);  // a write fails only on a stream that has ended, and Finish says why

    std::unordered_map<std::uint32_t, Match> matches;
    for (pb::RefereeMessage message; stream->Read(&message);) {
      failures_ = 0;
      for (const auto& end : message.ends()) matches.erase(end.match_id());
      for (const auto& start : message.starts()) {
        auto params = start.params().empty() ? params_ : ParseObject(start.params(), "params");
        matches.try_emplace(start.match_id(), start, std::move(params));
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
  std::string token_ = Setting("TOURNEY_TOKEN");
  bool remote_ = !tls_.empty() || token_.rfind("remote-", 0) == 0;
  google::protobuf::Struct params_;
  int failures_ = 0;  // streams that have failed since the referee was last heard
};

}  // namespace

double Match::Number(const std::string& name, double fallback) const {
  const auto found = params.fields().find(name);
  if (found == params.fields().end()) return fallback;
  if (!found->second.has_number_value()) {
    throw std::invalid_argument("the param " + name + " must be a number");
  }
  return found->second.number_value();
}

void Match::Metric(const std::string& name, double value) {
  const std::string key = Cut(name, kMaxNameBytes);
  // One too many is sent, so that the referee warns of it.
  if (metrics.size() <= kMaxMetrics || metrics.count(key) > 0) metrics[key] = value;
}

int main() {
  try {
    Connection().Run();
    return EXIT_SUCCESS;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return EXIT_FAILURE;
  }
}
