// The adapter protocol, for the x86 back ends that are written in C++.
#pragma once

#include <cstdint>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

using Json = nlohmann::json;
using Bytes = std::vector<uint8_t>;

// The back end refused the instruction.
struct Reject {
  std::string why;
};

// The back end's API has no way to say the instruction.
struct Unsupported {
  std::string why;
};

inline std::string hex(const Bytes& bytes) {
  std::string text;
  for (uint8_t byte : bytes) text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return text;
}

inline int serve(const char* name, Bytes (*encode)(const Json& input)) {
  std::ios::sync_with_stdio(false);
  std::string line;
  std::getline(std::cin, line);
  std::cout << Json{{"protocol", 1}, {"name", name}, {"suites", {"x86-insn"}}} << std::endl;
  while (std::getline(std::cin, line)) {
    const Json request = Json::parse(line);
    Json reply = {{"id", request["id"]}};
    try {
      if (!request["input"].contains("mnemonic")) throw Unsupported{"text without typed operands"};
      const Bytes bytes = encode(request["input"]);
      reply["output"]["bytes"] = hex(bytes);
    } catch (const Reject& reject) {
      reply["reject"] = reject.why;
    } catch (const Unsupported& unsupported) {
      reply["unsupported"] = unsupported.why;
    }
    std::cout << reply << std::endl;
  }
  return 0;
}
