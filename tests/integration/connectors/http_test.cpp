#include <absl/strings/str_replace.h>

#include "integration/connectors/with_server.hpp"

namespace gale::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class HttpBolt : public WithServer {
 protected:
  /// What the server saw of the one value.
  Data seen_for(const Data& value, const std::string& bolt) {
    run(through({value}, bolt));
    return parse_json(result.out)["response"];
  }
  [[nodiscard]] std::vector<Data> requests() const { return parse_json_lines(box.read("requests")); }
};

TEST_F(HttpBolt, KeepsValuesDataInThePathTheQueryAndEachKindOfBody) {
  start_api();
  const Data got = seen_for(awkward, http("/echo/{{ v }}/end?q={{ v }}&n={{ #v > 0 }}"));
  EXPECT_EQ(got["method"], "GET");
  EXPECT_EQ(got["path"], Data::list({"echo", awkward, "end"}));
  EXPECT_EQ(got["query"], Data::map({{"q", awkward}, {"n", "true"}}));

  const Data expected =
      Data::map({{"a", std::string("\"") + awkward}, {"b", Data::list({awkward, 2, nullptr})}});
  for (const char* const body : {R"(body: {a: '"{{ v }}', b: ['{{ v }}', '{{ 1 + 1 }}', null]})",
                                 R"(body: '{"a": "\"{{ v }}", "b": [{{ v }}, 2, {{ nil }}]}')"}) {
    const Data posted = seen_for(awkward, http("/echo", body));
    EXPECT_EQ(parse_json(posted["body"].text()), expected) << body;
    EXPECT_EQ(posted["type"], "application/json");
  }
  EXPECT_EQ(parse_json(seen_for(awkward, http("/echo", "method: put"))["body"].text()),
            Data::map({{"v", awkward}}));
  EXPECT_EQ(
      seen_for("a&b=",
               http("/echo",
                    "body: 'k={{ v }}', headers: {content-type: application/x-www-form-urlencoded}"))["body"],
      "k=a%26b%3D");
  EXPECT_EQ(
      seen_for("</a>", http("/echo", "body: '<a>{{ v }}</a>', headers: {Content-Type: text/xml}"))["body"],
      "<a>&lt;/a&gt;</a>");
}

TEST_F(HttpBolt, RejectsAValueThatWouldAddAHeaderOrLeaveItsPath) {
  start_api();
  run(through({"a\r\nX-Evil: 1", "..", "fine"}, http("/echo/{{ v }}", "headers: {X-Note: 'is {{ v }}'}")), {},
      3);
  EXPECT_EQ(letters().size(), 2);
  ASSERT_EQ(requests().size(), 1);
  EXPECT_EQ(requests()[0]["note"], "is fine");
}

TEST_F(HttpBolt, RejectsFailsOrStopsByTheStatus) {
  start_api();
  run(through({200, 404, 500, 302}, http("/status/{{ v }}", "headers: {X-Note: top-secret}")),
      {"max.attempts=3"}, 3);
  EXPECT_THAT(result.err, AllOf(HasSubstr("answers 404: {"), HasSubstr(R"("note": "***")")));
  std::map<std::int64_t, std::int64_t> attempts;
  for (const Data& letter : letters())
    attempts[letter["tuple"]["v"].integer()] = letter["attempts"].integer();
  EXPECT_EQ(attempts, (std::map<std::int64_t, std::int64_t>{{302, 1}, {404, 1}, {500, 3}}));
  run(through({1}, http("/large")), {}, 3);
  EXPECT_THAT(result.err, HasSubstr("past the limit of 16 MiB"));
  run(through({401}, http("/status/{{ v }}", "headers: {X-Note: top-secret}")), {}, 1);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("refuses the credentials, with status 401"), Not(HasSubstr("top-secret"))));
}

TEST_F(HttpBolt, BlamesARequestForA503OnlyWhileOthersSucceed) {
  start_api();
  const std::string job = through({503}, http("/status/{{ v }}"));
  start(absl::StrReplaceAll(job, {{"format: jsonl", "format: jsonl, follow: true"}}), {"max.attempts=1"});
  await([&] { return occurrences(box.read("requests"), "\n") >= 4; });
  EXPECT_THAT(letters(), testing::IsEmpty());
  await([&] {
    box.append("values", "{\"v\": 200}\n");
    return !letters().empty();
  });
  stop();
  ASSERT_EQ(letters().size(), 1);
  EXPECT_EQ(letters()[0]["tuple"]["v"], 503);
}

TEST_F(HttpBolt, KeepsToRetryAfterItsRateAndItsConcurrency) {
  start_api();
  const auto seconds_taken = [&](const std::vector<Data>& values, const std::string& bolt) {
    box.write("requests", "");
    run(through(values, bolt), {"max.attempts=1"});
    return requests().back()["time"].real() - requests().front()["time"].real();
  };
  EXPECT_GE(seconds_taken({1}, http("/limited")), 1);
  EXPECT_GE(seconds_taken({1, 2, 3}, http("/slow/0.3/{{ v }}", "concurrency: 2")), 0.3);
  const auto started = std::chrono::steady_clock::now();
  seconds_taken({1, 2, 3, 4}, http("/echo", "rate: 5"));
  EXPECT_GE(std::chrono::steady_clock::now() - started, std::chrono::milliseconds(590));
}

TEST_F(HttpBolt, VerifiesTheServerAndShowsItsOwnCertificate) {
  run_shell(box,
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out "
            "cert.pem -subj /CN=test -addext subjectAltName=IP:" +
                address + "; cat cert.pem key.pem >both.pem");
  start_api({"both.pem"});
  EXPECT_EQ(
      seen_for(1, http("/echo", "tls: {ca: cert.pem, cert: cert.pem, key: key.pem}", "https"))["method"],
      "GET");
  run(through({1}, http("/echo", "", "https")), {}, 1);
  EXPECT_THAT(result.err, HasSubstr("certificate"));
  run(through({1}, http("/echo", "tls: {ca: cert.pem}", "https")), {"--fresh"}, 1);
  EXPECT_THAT(result.err, HasSubstr("certificate required"));
  EXPECT_EQ(requests().size(), 1);
}

TEST_F(HttpBolt, IsCheckedWithoutItsServer) {
  for (const auto& [bolt, why] : std::vector<std::pair<std::string, std::string>>{
           {http("{{ v }}"), "no tuple chooses the server"},
           {"plugin: http, options: {url: '{{ v }}'}", "no tuple chooses the server"},
           {http("/", "", "ftp"), "must start with https://"},
           {http("/", "tls: {ca: x}"), "`tls` is set, but"},
           {http("/", "tls: {authority: x}", "https"), "any of ca, cert and key"},
           {http("/", "headers: {'a b': c}"), "`headers` must"},
           {http("/", "method: 'GET /'"), "`method` must"}}) {
    EXPECT_THAT(validate(through({}, bolt)).err, HasSubstr(why)) << bolt;
  }
}

}  // namespace
}  // namespace gale::test
