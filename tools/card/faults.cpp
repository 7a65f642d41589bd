#include "faults.hpp"

#include "report.hpp"

#include <atomic>
#include <utility>

namespace card {
namespace {

constexpr std::pair<const char*, Fault> kFaults[] = {
    {"peer-residency", Fault::peerResidency},
    {"free-not-returned", Fault::freeNotReturned},
    {"hang", Fault::hang},
    {"device-lost", Fault::deviceLost},
    {"kernel-skipped", Fault::kernelSkipped},
    {"write-past-end", Fault::writePastEnd},
};

Fault faultNamed(const std::string& name) {
  for (const auto& [known, fault] : kFaults)
    if (name == known)
      return fault;
  return Fault::none; // any other name is another layer's
}

uint64_t allocationToFail() {
  const std::string text = environment("ZELIT_CARD_FAIL_ALLOCATION");
  if (text.find_first_not_of("0123456789") != std::string::npos)
    throw Stop{Stop::Kind::error,
               "ZELIT_CARD_FAIL_ALLOCATION must be a whole number, and is '" + text + "'"};
  return std::strtoull(text.c_str(), nullptr, 10);
}

} // namespace

bool isPlanted(Fault fault) {
  static const Fault planted = faultNamed(environment("ZELIT_FAULT"));
  return fault == planted;
}

bool allocationFails() {
  static const uint64_t failing = allocationToFail();
  static std::atomic<uint64_t> count;
  if (++count != failing)
    return false;
  note("allocation " + std::to_string(failing) +
       " fails with ENOMEM, as ZELIT_CARD_FAIL_ALLOCATION asks");
  return true;
}

} // namespace card
