gale_layer(gale_sdk fmt::fmt spdlog::spdlog absl::strings Threads::Threads)
