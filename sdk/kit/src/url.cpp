#include <curl/curl.h>

#include <gale/kit/url.hpp>
#include <memory>
#include <stdexcept>

namespace gale::kit {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

}  // namespace

Url Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  if (const CURLUcode code = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME);
      code != CURLUE_OK) {
    throw std::invalid_argument(
        std::string("`url` is not SCHEME://[USER:PASSWORD@]HOST[:PORT][/PATH], with any @ / # ? or space "
                    "in a password written as %XX: ") +
        curl_url_strerror(code));
  }
  const auto part = [&](CURLUPart which) {
    char* found = nullptr;
    curl_url_get(url.get(), which, &found, CURLU_URLDECODE);
    const CurlText owned(found, curl_free);
    return std::string(owned ? owned.get() : "");
  };
  return {part(CURLUPART_SCHEME), part(CURLUPART_USER), part(CURLUPART_PASSWORD),
          part(CURLUPART_HOST),   part(CURLUPART_PORT), part(CURLUPART_PATH)};
}

void append_percent_encoded(std::string& out, std::string_view text) {
  if (!text.empty())
    out += CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free).get();
}

}  // namespace gale::kit
