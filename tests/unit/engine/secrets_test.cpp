#include "base/secrets.hpp"

#include "executor/hosted_task.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

TEST(Secrets, InUrlsAreMasked) {
  EXPECT_EQ(mask_secrets("amqp://ann:p/w@host/v"), "amqp://ann:***@host/v");
  EXPECT_EQ(mask_secrets("amqp://ann:pw@host:5672/v and redis://:p@ss:w@host"),
            "amqp://ann:***@host:5672/v and redis://:***@host");
  EXPECT_EQ(mask_secrets("\"https://ann:p%2Fw@[::1]:80\""), "\"https://ann:***@[::1]:80\"");
}

TEST(Secrets, AreNotSeenInUrlsThatHaveNone) {
  for (const char* text :
       {"http://host:80/a@b", "http://ann@host:80", "http://host:80 ann@host", "://", "a:b@c"}) {
    EXPECT_EQ(mask_secrets(text), text);
  }
}

TEST(Secrets, ThatWereRememberedAreMaskedWholeWhereverTheyAre) {
  remember_secret("");
  remember_secret("opal-1");
  remember_secret("opal-1-and-more");
  EXPECT_EQ(mask_secrets("opal-1,xopal-1-and-morex,opal-"), "***,x***x,opal-");
}

TEST(Secrets, AreMaskedBeforeALongReasonIsCut) {
  remember_secret("jade-2-is-the-secret");
  for (std::size_t before = 3980; before < 4000; ++before) {
    const std::string shown =
        executor::presentable(std::string(before, '.') + "jade-2-is-the-secret" + std::string(99, '.'));
    EXPECT_EQ(shown.find('j'), std::string::npos);
    EXPECT_LE(shown.size(), 4003);
  }
}

TEST(Secrets, ReferencesAreResolvedAtAnyDepthAndShownAsWritten) {
  const auto options = [](const std::string& a, const std::string& b) {
    return Data::map({{"url", "x" + a + b + "y"}, {"more", Data::list({1, Data::map({{"token", a}})})}});
  };
  const Data stored = options(secret_reference("A"), secret_reference("B"));
  EXPECT_EQ(replace_secrets(stored, [](std::string_view name) { return fmt::format("<{}>", name); }),
            options("<A>", "<B>"));
  EXPECT_EQ(show_secret_references(stored), options("${secret:A}", "${secret:B}"));
}

}  // namespace
}  // namespace gale::test
