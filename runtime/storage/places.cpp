#include "storage/places.hpp"

#include <absl/strings/str_split.h>

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>
#include <thread>

#include "base/log.hpp"
#include "net/http_client.hpp"

namespace gale::storage {
namespace {

using control::Place;
using Xml = boost::property_tree::ptree;

Xml parse_xml(const std::string& text) {
  std::istringstream stream(text);
  Xml xml;
  boost::property_tree::read_xml(stream, xml);
  return xml;
}

/// Nimbus and S3 differ only in how they list, and in what proves a request.
class HttpBlobs final : public Blobs {
 public:
  explicit HttpBlobs(Place place) : place_(std::move(place)), url_(place_.root + '/') {
    for (const auto name : absl::StrSplit(place_.path, '/', absl::SkipEmpty()))
      url_ += net::url_escape(std::string(name)) + '/';
  }

  void put(const std::string& name, std::string_view head, std::string_view content) override {
    static_cast<void>(send({"PUT", url_of(name), head, content}, place_of(name)));
  }
  [[nodiscard]] std::string get(const std::string& name) const override {
    return send({"GET", url_of(name)}, place_of(name));
  }
  [[nodiscard]] Names list() const override {
    if (is_s3()) return list_objects();
    return absl::StrSplit(send({"GET", url_}, place_of("")), '\n', absl::SkipEmpty());
  }
  void remove(const std::string& name) override {
    static_cast<void>(send({"DELETE", url_of(name)}, place_of(name)));
  }
  [[nodiscard]] std::string place_of(const std::string& name) const override {
    return place_.root + '/' + place_.path + name;
  }

 private:
  [[nodiscard]] bool is_s3() const { return place_.kind == Place::Kind::s3; }
  [[nodiscard]] std::string url_of(const std::string& name) const {
    return url_ + net::url_escape(control::plain_name(name));
  }

  [[nodiscard]] std::string send(net::Request request, const std::string& what) const {
    request.certificate = place_.certificate;
    (is_s3() ? request.s3_key : request.token) = place_.credentials;
    request.s3_region = place_.region;
    net::Response response = net::send(request);
    if (response.status / 100 == 2) return std::move(response.body);
    const bool has_code = is_s3() && response.body.starts_with("<?xml");
    // The rest of S3's answer may repeat the request's key.
    const std::string code = has_code  ? parse_xml(response.body).get("Error.Code", "")
                             : is_s3() ? ""
                                       : response.body.substr(0, response.body.find('\n'));
    if (response.status == 404 && code != "NoSuchBucket")
      throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory), what);
    const std::string text = fmt::format("cannot {} {}: {} {}", request.method, what, response.status, code);
    if (response.status >= 500 || response.status == 408 || response.status == 429 ||
        code == "RequestTimeout")
      throw Unreachable("{}", text);
    throw Error("{}", text);
  }

  // libcurl 7.88 signs a query as it stands, so its keys must be in order.
  [[nodiscard]] Names list_objects() const {
    Names names;
    std::string next;
    do {
      const std::string query =
          fmt::format("?{}delimiter=%2F&list-type=2&prefix={}",
                      next.empty() ? "" : "continuation-token=" + net::url_escape(next) + '&',
                      net::url_escape(place_.path));
      const Xml page =
          parse_xml(send({"GET", place_.root + query}, place_of(""))).get_child("ListBucketResult");
      for (const auto& [tag, object] : page) {
        if (tag == "Contents") names.push_back(object.get<std::string>("Key").substr(place_.path.size()));
      }
      next = page.get("IsTruncated", false) ? page.get<std::string>("NextContinuationToken") : "";
    } while (!next.empty());
    std::erase(names, "");
    std::ranges::sort(names);
    return names;
  }

  Place place_;
  std::string url_;
};

class PatientBlobs final : public Blobs {
 public:
  explicit PatientBlobs(std::unique_ptr<Blobs> blobs) : blobs_(std::move(blobs)) {}

  void put(const std::string& name, std::string_view head, std::string_view content) override {
    patiently([&] { blobs_->put(name, head, content); });
  }
  [[nodiscard]] std::string get(const std::string& name) const override {
    std::string content;
    patiently([&] { content = blobs_->get(name); });
    return content;
  }
  [[nodiscard]] Names list() const override {
    Names names;
    patiently([&] { names = blobs_->list(); });
    return names;
  }
  void remove(const std::string& name) override {
    patiently([&] { blobs_->remove(name); });
  }
  [[nodiscard]] std::string place_of(const std::string& name) const override {
    return blobs_->place_of(name);
  }

 private:
  static void patiently(const std::function<void()>& call) {
    for (std::uint32_t failures = 0;; ++failures) {
      std::string outage;
      try {
        call();
        if (failures > 0) log::info("storage is available again");
        return;
      } catch (const Unreachable& error) {
        outage = error.what();
      } catch (const std::system_error& error) {
        if (error.code().value() != ENOSPC && error.code().value() != EDQUOT) throw;
        outage = error.what();
      }
      if (failures == 0) log::warning("waiting for storage: {}", outage);
      std::this_thread::sleep_for(backoff(failures + 5, 500ms));
    }
  }

  std::unique_ptr<Blobs> blobs_;
};

}  // namespace

std::unique_ptr<Blobs> open(const Place& place) {
  std::unique_ptr<Blobs> blobs;
  if (place.kind == Place::Kind::folder)
    blobs = std::make_unique<BlobFolder>(os::Path(place.root + '/' + place.path).parent_path());
  else
    blobs = std::make_unique<HttpBlobs>(place);
  return place.waits ? std::make_unique<PatientBlobs>(std::move(blobs)) : std::move(blobs);
}

}  // namespace gale::storage
