#include "http/client.h"

// Boost 1.74 uses <utility> without including it; client.h has brought it in.
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/limits.h"
#include "base/status.h"

namespace shardwire::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t kMaxResponseBytes = 64 * kMiB;

std::string Format(const Address& address, const Request& request) {
  std::string text = Cat(request.method, " ", request.target,
                         " HTTP/1.1\r\nHost: ", address.ToString(), "\r\nConnection: close\r\n");
  if (!request.authorization.empty()) text += Cat("Authorization: ", request.authorization, "\r\n");
  if (!request.body.empty()) {
    text += Cat("Content-Type: application/json\r\nContent-Length: ", request.body.size(), "\r\n");
  }
  return Cat(text, "\r\n", request.body);
}

}  // namespace

absl::StatusOr<Response> Send(const Address& address, const Request& request, Millis timeout) {
  if (HasUnprintable(request.target) || HasUnprintable(request.authorization)) {
    return Invalid("a request's target and token cannot hold control characters");
  }
  const std::string output = Format(address, request);
  boost::beast::flat_buffer input;
  input.reserve(64 * kKiB);  // Beast reads no more at a time than the buffer has room for.
  wire::response_parser<wire::string_body> parser;
  parser.body_limit(kMaxResponseBytes);
  parser.skip(request.method == "HEAD");

  asio::io_context io(1);
  tcp::socket socket(io);
  error_code error;
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const auto done = [&error](error_code result, auto&&) { error = result; };
  const auto wait = [&] {
    error = asio::error::timed_out;
    io.restart();
    io.run_until(deadline);
  };

  const auto endpoints = tcp::resolver(io).resolve(address.host, Cat(address.port), error);
  if (!error) {
    asio::async_connect(socket, endpoints, done);
    wait();
  }
  if (!error) {
    asio::async_write(socket, asio::buffer(output), done);
    wait();
  }
  if (!error) {
    wire::async_read(socket, input, parser, done);
    wait();
  }
  if (error) return Failure("no answer from ", address.ToString(), ": ", error.message());

  auto& message = parser.get();
  Response response{.status = message.result_int(),
                    .content_type = std::string(message[wire::field::content_type]),
                    .body = std::move(message.body())};
  for (const auto& field : message) {
    response.headers.emplace_back(std::string(field.name_string()), std::string(field.value()));
  }
  return response;
}

}  // namespace shardwire::http
