#include "net/http_client.hpp"

#include <curl/curl.h>

#include <array>
#include <gale/kit/url.hpp>
#include <memory>

#include "base/error.hpp"

namespace gale::net {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;
using Pieces = std::array<std::string_view, 2>;

CURL* own_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                                curl_easy_cleanup);
  if (started != CURLE_OK || !handle) throw Error("libcurl cannot start");
  curl_easy_reset(handle.get());
  return handle.get();
}

struct Upload {
  Pieces whole;
  Pieces left = whole;

  static std::size_t read(char* to, std::size_t /*one*/, std::size_t room, Upload* upload) {
    std::string_view& piece = upload->left[upload->left[0].empty() ? 1 : 0];
    const std::size_t copied = piece.copy(to, room);
    piece.remove_prefix(copied);
    return copied;
  }
  /// A kept connection may turn out to be closed.
  static int rewind(Upload* upload, curl_off_t offset, int /*origin*/) {
    upload->left = upload->whole;
    return offset == 0 ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
  }
};

std::size_t collect(const char* bytes, std::size_t /*one*/, std::size_t size, std::string* body) {
  body->append(bytes, size);
  return size;
}

void set_credentials(CURL* curl, const Request& request) {
  if (!request.certificate.empty()) {
    curl_blob trusted{const_cast<char*>(request.certificate.data()), request.certificate.size(),
                      CURL_BLOB_COPY};
    curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &trusted);
    curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  if (!request.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.token.c_str());
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  }
  if (!request.s3_key.empty()) {
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, ("aws:amz:" + request.s3_region + ":s3").c_str());
    curl_easy_setopt(curl, CURLOPT_USERPWD, request.s3_key.c_str());
  }
}

}  // namespace

Response send(const Request& request) {
  CURL* const curl = own_handle();
  Response response;
  std::array<char, CURL_ERROR_SIZE> fault{};
  Upload upload{{request.head, request.body}};
  // Blobs have checksums of their own.
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      request.s3_key.empty() ? nullptr : curl_slist_append(nullptr, "x-amz-content-sha256: UNSIGNED-PAYLOAD"),
      curl_slist_free_all);

  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, fault.data());
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 3L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request.patience / 1s);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  if (request.method == "PUT" || request.method == "POST") {
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, std::ssize(request.head) + std::ssize(request.body));
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, Upload::read);
    curl_easy_setopt(curl, CURLOPT_READDATA, &upload);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, Upload::rewind);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, &upload);
  }
  set_credentials(curl, request);

  const CURLcode result = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_reset(curl);
  response.status = static_cast<int>(status);
  if (result == CURLE_OK) return response;
  const std::string server = request.url.substr(0, request.url.find('/', request.url.find("//") + 2));
  const char* const cause = fault.front() != '\0' ? fault.data() : curl_easy_strerror(result);
  if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
    throw Error("{} is not to be trusted: {}", server, cause);
  throw Unreachable("cannot reach {}: {}", server, cause);
}

std::string url_escape(std::string_view text) {
  std::string escaped;
  kit::append_percent_encoded(escaped, text);
  return escaped;
}

std::string url_unescape(std::string_view text) {
  if (text.empty()) return "";
  int size = 0;
  const CurlText plain(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size),
                       curl_free);
  return {plain.get(), static_cast<std::size_t>(size)};
}

}  // namespace gale::net
