#include "cli/remote.h"

#include <filesystem>
#include <iostream>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "json/fields.h"
#include "pipeline/sidecar.h"
#include "store/format.h"
#include "transfer/web_client.h"

namespace shardwire::cli {

namespace {

// Of a reply that came over the network, or straight from the routes.
absl::StatusOr<std::string> BodyOf(auto response, const config::Settings& settings) {
  if (response.status == 200) return std::move(response.body);
  simdjson::dom::parser parser;
  const std::string_view message =
      ParseAnswer(response.body, parser).value_or(Fields()).Text("message");
  if (message.empty()) {
    return Failure(settings.http_listen.ToString(), " answered ", response.status,
                   "; is it a sidecar?");
  }
  return response.status == 400 ? Invalid(message) : Failure(message);
}

}  // namespace

absl::StatusOr<std::string> AskSidecar(const config::Settings& settings, api::Access access,
                                       http::Request request, Millis timeout) {
  SW_ASSIGN(const std::string token, api::FindToken(access, settings.data_dir));
  transfer::WebRequest sent{request.target,
                            {"Authorization: Bearer " + token, "Content-Type: application/json"}};
  if (request.method == "POST") sent.body = std::move(request.body);
  SW_ASSIGN(auto response,
            transfer::WebClient::Ask(settings.http_listen, std::move(sent), timeout));
  return BodyOf(std::move(response), settings);
}

absl::Status Administer(const config::Settings& settings,
                        absl::FunctionRef<absl::Status(AskAdmin)> client) {
  simdjson::dom::parser parser;
  const auto run = [&](absl::FunctionRef<absl::StatusOr<std::string>(http::Request)> send) {
    return client([&](const char* method, const std::string& target) -> absl::StatusOr<Fields> {
      SW_ASSIGN(const std::string body, send({.method = method, .target = target}));
      return ParseAnswer(body, parser);
    });
  };
  const auto through_sidecar = [&] {
    return run([&](http::Request request) {
      return AskSidecar(settings, api::Access::kAdmin, std::move(request), std::chrono::minutes(1));
    });
  };
  if (std::error_code error;
      !std::filesystem::exists(store::JournalPath(settings.data_dir), error)) {
    return Within(Cat(settings.data_dir, " holds no journal, and the sidecar was asked"),
                  through_sidecar());
  }
  absl::Status outcome;
  const absl::Status served = pipeline::ServeFolder(settings, [&](const pipeline::Ask& ask) {
    outcome = run([&](http::Request request) -> absl::StatusOr<std::string> {
      SW_ASSIGN(http::Response response, ask(std::move(request)));
      return BodyOf(std::move(response), settings);
    });
  });
  if (absl::IsAlreadyExists(served)) return through_sidecar();
  return served.ok() ? outcome : served;
}

absl::Status Confirm(const std::string& what_goes, std::string_view answer, bool yes) {
  std::cout << what_goes << std::endl;
  if (yes) return absl::OkStatus();
  std::cout << "Type \"" << Printable(answer) << "\" to go on: " << std::flush;
  std::string typed;
  std::getline(std::cin, typed);
  if (LowerCase(Std(absl::StripAsciiWhitespace(typed))) == LowerCase(answer))
    return absl::OkStatus();
  std::cout << std::endl;
  return Failure("nothing was changed; type the answer, or pass --yes");
}

absl::StatusOr<Fields> ParseAnswer(const std::string& text, simdjson::dom::parser& parser) {
  simdjson::dom::element body;
  if (parser.parse(text).get(body) != simdjson::SUCCESS)
    return Failure("the answer is not JSON; is it a sidecar?");
  return Fields(body);
}

}  // namespace shardwire::cli
