pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

gale_add_plugin(parse csv.cpp json.cpp nginx.cpp parse.cpp parser.cpp regex.cpp
                LIBRARIES gale_kit PkgConfig::RE2 absl::strings)
set_target_properties(parse_plugin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
