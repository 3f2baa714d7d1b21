#include "api/server.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/ssl.hpp>
#include <list>
#include <thread>

#include "base/clock.hpp"

namespace gale::api {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;

constexpr Duration strangers_time = 10s;
constexpr Duration idle_time = 60s;  ///< For an accepted client to move a byte.
constexpr std::size_t most_strangers = 256;
constexpr std::size_t handler_threads = 32;
constexpr std::size_t block_bytes = 64 << 10U;

std::string_view plain(beast::string_view text) { return {text.data(), text.size()}; }

}  // namespace

struct Server::Shared {
  void accept();

  Router router;
  std::list<Connection*> strangers;  ///< The oldest first.
  asio::ssl::context tls{asio::ssl::context::tls_server};
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  asio::steady_timer pause{io};
  asio::thread_pool handlers{handler_threads};
  std::jthread thread;
};

class Server::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Shared& shared, tcp::socket socket) : shared_(shared), stream_(std::move(socket), shared.tls) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { leave_strangers(); }

  void start() {
    if (shared_.strangers.size() == most_strangers) {
      shared_.strangers.front()->wire().close();
      shared_.strangers.front()->leave_strangers();
    }
    place_ = shared_.strangers.insert(shared_.strangers.end(), this);
    wire().expires_after(strangers_time);
    stream_.async_handshake(asio::ssl::stream_base::server,
                            [self = shared_from_this()](beast::error_code error) {
                              if (!error) self->read_head();
                            });
  }

 private:
  using Step = void (Connection::*)(beast::error_code);

  /// One type for every completion, since Beast compiles its operations anew for each.
  struct Then {
    std::shared_ptr<Connection> self;
    Step step;
    void operator()(beast::error_code error, std::size_t /*bytes*/) const { (*self.*step)(error); }
  };

  Then then(Step step) { return {shared_from_this(), step}; }
  beast::tcp_stream& wire() { return beast::get_lowest_layer(stream_); }

  void leave_strangers() {
    if (place_) shared_.strangers.erase(*std::exchange(place_, std::nullopt));
  }

  void read_head() {
    parser_.emplace();
    parser_->body_limit(UINT64_MAX);  // Until the route is known.
    http::async_read_some(stream_, buffer_, *parser_, then(&Connection::route));
  }

  /// Answers bad HTTP; a broken connection is just let go.
  bool has_failed(beast::error_code error) {
    const bool is_bad_http = error.category() == make_error_code(http::error::bad_method).category() &&
                             error != http::error::end_of_stream && error != http::error::partial_message;
    if (is_bad_http)
      refuse(Refusal(error == http::error::header_limit ? 431
                     : error == http::error::body_limit ? 413
                                                        : 400,
                     "{}", error.message()));
    return error.failed();
  }

  void route(beast::error_code error) {
    if (has_failed(error)) return;
    const auto& head = parser_->get();
    try {
      request_ = Request::of(std::string(head.method_string()), plain(head.target()),
                             plain(head[http::field::authorization]));
      handling_ = shared_.router(request_);
      if (parser_->content_length().value_or(0) > handling_.largest_body)
        throw Refusal(413, "the body is past the limit of {} bytes", handling_.largest_body);
    } catch (const std::exception& refusal) {
      refuse(refusal);
      return;
    }
    leave_strangers();
    parser_->body_limit(handling_.largest_body);
    buffer_.reserve(block_bytes);
    if (beast::iequals(head[http::field::expect], "100-continue")) {
      response_ = {http::status::continue_, 11};
      send(&Connection::read_body);
    } else {
      read_body({});
    }
  }

  void read_body(beast::error_code error) {
    if (has_failed(error)) return;
    wire().expires_after(idle_time);
    if (!parser_->is_done()) {
      http::async_read_some(stream_, buffer_, *parser_, then(&Connection::read_body));
      return;
    }
    request_.body = std::move(parser_->get().body());
    asio::post(shared_.handlers, [self = shared_from_this()]() mutable {
      Response response = self->handle();
      asio::io_context& io = self->shared_.io;
      asio::post(io, [self = std::move(self), response = std::move(response)]() mutable {
        self->answer(std::move(response), self->parser_->keep_alive());
      });
    });
  }

  Response handle() {
    const Request request = std::move(request_);
    try {
      return handling_.handle(request);
    } catch (const std::exception& error) {
      return response_to(error);
    }
  }

  void refuse(const std::exception& error) { answer(response_to(error), false); }

  void answer(Response response, bool keeps_alive) {
    body_ = std::move(response.body);
    response_ = {http::int_to_status(response.status), 11, *body_};
    response_.set(http::field::content_type, response.type);
    response_.set("X-Content-Type-Options", "nosniff");
    if (response.status == 401) response_.set(http::field::www_authenticate, "Bearer");
    response_.keep_alive(keeps_alive);
    response_.prepare_payload();
    send(&Connection::finish);
  }

  void send(Step next) {
    serializer_.emplace(response_);
    after_sending_ = next;
    write({});
  }

  void write(beast::error_code error) {
    if (error) return;
    if (!place_) wire().expires_after(idle_time);
    if (serializer_->is_done())
      (this->*after_sending_)({});
    else
      http::async_write_some(stream_, *serializer_, then(&Connection::write));
  }

  void finish(beast::error_code /*none*/) {
    body_.reset();
    if (response_.keep_alive()) {
      read_head();
    } else {
      wire().expires_after(1s);
      discard({});
    }
  }

  // Closing with bytes unread would reset the connection, and the client might never see its answer.
  void discard(beast::error_code error) {
    buffer_.clear();
    if (!error) wire().async_read_some(buffer_.prepare(block_bytes / 16), then(&Connection::discard));
  }

  Shared& shared_;
  beast::ssl_stream<beast::tcp_stream> stream_;
  std::optional<std::list<Connection*>::iterator> place_;
  beast::flat_buffer buffer_{2 * block_bytes};
  std::optional<http::request_parser<http::string_body>> parser_;
  Request request_;
  Handling handling_;
  Response::Body body_;
  http::response<http::span_body<const char>> response_;
  std::optional<http::response_serializer<http::span_body<const char>>> serializer_;
  Step after_sending_ = nullptr;
};

void Server::Shared::accept() {
  acceptor.async_accept([this](beast::error_code error, tcp::socket socket) {
    if (error) {  // As when there is no descriptor left.
      pause.expires_after(100ms);
      pause.async_wait([this](beast::error_code /*none*/) { accept(); });
      return;
    }
    if (!socket.set_option(tcp::no_delay(true), error))
      std::make_shared<Connection>(*this, std::move(socket))->start();
    accept();
  });
}

Server::Server(const Listening& listening, Router router) : shared_(std::make_unique<Shared>()) {
  Shared& shared = *shared_;
  shared.router = std::move(router);
  try {
    SSL_CTX_set_min_proto_version(shared.tls.native_handle(), TLS1_2_VERSION);
    shared.tls.use_certificate_chain(asio::buffer(listening.certificate));
    shared.tls.use_private_key(asio::buffer(listening.private_key), asio::ssl::context::pem);
  } catch (const boost::system::system_error& error) {
    throw UsageError("'certificate' and 'private_key' cannot be used together: {}", error.what());
  }
  try {
    shared.acceptor = tcp::acceptor(
        shared.io, {asio::ip::make_address(listening.address), static_cast<std::uint16_t>(listening.port)});
  } catch (const boost::system::system_error& error) {
    throw UsageError("cannot listen on {}:{}: {}", listening.address, listening.port, error.code().message());
  }
  shared.accept();
  shared.thread = std::jthread([&shared] { shared.io.run(); });
}

Server::~Server() {
  shared_->io.stop();
  shared_->thread.join();
  shared_->handlers.join();
}

}  // namespace gale::api
