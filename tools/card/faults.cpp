#include "faults.hpp"

#include "report.hpp"

#include <utility>

namespace card {
namespace {

constexpr std::pair<const char*, Fault> kFaults[] = {
    {"peer-residency", Fault::peerResidency}, {"free-not-returned", Fault::freeNotReturned},
    {"offset-wraps", Fault::offsetWraps},     {"hang", Fault::hang},
    {"device-lost", Fault::deviceLost},       {"kernel-skipped", Fault::kernelSkipped},
    {"write-past-end", Fault::writePastEnd},
};

Fault faultNamed(const std::string& name) {
  for (const auto& [known, fault] : kFaults)
    if (name == known)
      return fault;
  return Fault::none; // any other name is another layer's
}

} // namespace

bool isPlanted(Fault fault) {
  static const Fault planted = faultNamed(environment("ZELIT_FAULT"));
  return fault == planted;
}

} // namespace card
