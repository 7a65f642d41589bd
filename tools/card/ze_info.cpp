// The compiler writes one `key: value` to a line, in block style, and that is all that is read
// here.
#include "ze_info.hpp"

#include <algorithm>
#include <charconv>

namespace card {
namespace {

struct Line {
  size_t indent;   // of the key
  bool startsItem; // of a list
  std::string_view key, value;

  explicit Line(std::string_view text) {
    indent = std::min(text.find_first_not_of(" -"), text.size());
    startsItem = text.substr(0, indent).find('-') != text.npos;
    key = text.substr(indent, text.find(':') - indent);
    value = text.substr(indent + key.size());
    value.remove_prefix(std::min(value.find_first_not_of(": '\""), value.size()));
    value = value.substr(0, value.find_last_not_of(" '\"") + 1);
  }

  uint32_t number() const {
    uint32_t parsed = 0;
    std::from_chars(value.data(), value.data() + value.size(), parsed);
    return parsed;
  }
};

std::vector<Line> linesUnder(std::string_view topKey, std::string_view text) {
  std::vector<Line> lines;
  bool inside = false;
  for (size_t at = 0, end; at < text.size(); at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    const Line line(text.substr(at, end - at));
    if (line.indent == 0)
      inside = line.key == topKey;
    else if (inside && !line.key.empty())
      lines.push_back(line);
  }
  return lines;
}

void readField(PayloadField& field, const Line& line) {
  if (line.key == "arg_type")
    field.type = line.value;
  else if (line.key == "addrmode")
    field.addressMode = line.value;
  else if (line.key == "addrspace")
    field.addressSpace = line.value;
  else if (line.key == "offset")
    field.offset = line.number();
  else if (line.key == "size")
    field.size = line.number();
  else if (line.key == "arg_index")
    field.argument = line.number();
  else if (line.key == "sampler_index")
    field.sampler = line.number();
  else if (line.key == "source_offset")
    field.offsetInArgument = line.number();
}

} // namespace

std::vector<KernelInfo> readZeInfo(std::string_view text) {
  std::vector<KernelInfo> kernels;
  std::string_view part; // the kernel's key that the line is under
  size_t kernelIndent = 0;
  for (const Line& line : linesUnder("kernels", text)) {
    if (kernels.empty() || (line.indent == kernelIndent && line.startsItem)) {
      kernels.emplace_back();
      kernelIndent = line.indent;
    }
    KernelInfo& kernel = kernels.back();
    if (line.indent == kernelIndent) {
      if ((part = line.key) == "name")
        kernel.name = line.value;
    } else if (part == "execution_env" && line.key == "offset_to_skip_per_thread_data_load") {
      kernel.localIdPrologue = line.number();
    } else if (part == "payload_arguments") {
      if (line.startsItem || kernel.payload.empty())
        kernel.payload.emplace_back();
      readField(kernel.payload.back(), line);
    } else if (part == "binding_table_indices") {
      if (line.startsItem || kernel.bindings.empty())
        kernel.bindings.emplace_back();
      if (line.key == "arg_index")
        kernel.bindings.back().argument = line.number();
      else if (line.key == "bti_value")
        kernel.bindings.back().slot = line.number();
    }
  }
  return kernels;
}

std::map<std::string, std::string> readHostNames(std::string_view text) {
  std::map<std::string, std::string> names;
  std::string symbol;
  for (const Line& line : linesUnder("global_host_access_table", text))
    if (line.key == "device_name")
      symbol = line.value;
    else if (line.key == "host_name")
      names[symbol] = line.value;
  return names;
}

} // namespace card
