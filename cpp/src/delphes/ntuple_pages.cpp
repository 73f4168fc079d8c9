#include "delphes/ntuple_pages.hpp"

#include <xxhash.h>

#include <format>

namespace toptag {
namespace {

/// Writes the numbers of a page to `out`, with the most significant byte first.
template <class Bits>
void decode_page(const Encoding& encoding, const Bytes& page, unsigned char* out) {
  const std::size_t count = page.size() / sizeof(Bits);
  const EDataType type = encoding.type;
  const bool is_signed = type == kShort_t || type == kInt_t || type == kLong64_t;
  Bits sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    Bits value = 0;
    for (std::size_t byte = 0; byte < sizeof(Bits); ++byte) {
      const Bits part = page[encoding.is_split ? byte * count + i : i * sizeof(Bits) + byte];
      value |= part << 8 * byte;
    }
    // Split offsets are stored as differences, and split integers with their sign in bit 0.
    if (encoding.is_split && encoding.is_offset) value = sum += value;
    if (encoding.is_split && is_signed) value = (value >> 1) ^ -(value & 1);
    value = std::byteswap(value);
    std::memcpy(out + i * sizeof(Bits), &value, sizeof value);
  }
}

}  // namespace

std::optional<Encoding> Encoding::of(std::uint16_t code) {
  static const std::map<std::uint16_t, Encoding> known{{0x00, {kBool_t, 1}},
                                                       {0x03, {kChar_t, 8}},
                                                       {0x04, {kUChar_t, 8}},
                                                       {0x05, {kShort_t, 16}},
                                                       {0x06, {kUShort_t, 16}},
                                                       {0x07, {kInt_t, 32}},
                                                       {0x08, {kUInt_t, 32}},
                                                       {0x09, {kLong64_t, 64}},
                                                       {0x0A, {kULong64_t, 64}},
                                                       {0x0C, {kFloat_t, 32}},
                                                       {0x0D, {kDouble_t, 64}},
                                                       {0x0E, {kUInt_t, 32, false, true}},
                                                       {0x0F, {kULong64_t, 64, false, true}},
                                                       {0x11, {kShort_t, 16, true}},
                                                       {0x12, {kUShort_t, 16, true}},
                                                       {0x13, {kInt_t, 32, true}},
                                                       {0x14, {kUInt_t, 32, true}},
                                                       {0x15, {kLong64_t, 64, true}},
                                                       {0x16, {kULong64_t, 64, true}},
                                                       {0x18, {kFloat_t, 32, true}},
                                                       {0x19, {kDouble_t, 64, true}},
                                                       {0x1A, {kUInt_t, 32, true, true}},
                                                       {0x1B, {kULong64_t, 64, true, true}}};
  const auto found = known.find(code);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

Bytes Pages::read(RecordFile& file) const {
  Bytes all, unpacked;
  for (const auto& [range, count, has_checksum] : pages) {
    std::span packed = file.read_raw(range.position, range.bytes);
    if (has_checksum) {
      const auto stored = Fields(packed.last(8), file.path()).next_little<std::uint64_t>();
      packed = packed.first(packed.size() - 8);
      if (stored != XXH3_64bits(packed.data(), packed.size())) {
        throw corrupt(file.path(), std::format("the page at byte {} has changed", range.position));
      }
    }
    const std::int64_t start = all.size(), end = start + count * encoding.bytes();
    if (end > max_record_bytes) {
      throw Error(file.path(),
                  "a column holds over 1 GB in one piece. Write the file with several "
                  "calls of 'extend'.");
    }
    file.unpack(range.position, packed, (count * encoding.bits + 7) / 8, unpacked);
    all.resize(end);
    unsigned char* out = all.data() + start;
    if (encoding.bits == 8) decode_page<std::uint8_t>(encoding, unpacked, out);
    if (encoding.bits == 16) decode_page<std::uint16_t>(encoding, unpacked, out);
    if (encoding.bits == 32) decode_page<std::uint32_t>(encoding, unpacked, out);
    if (encoding.bits == 64) decode_page<std::uint64_t>(encoding, unpacked, out);
    for (std::int64_t i = 0; encoding.bits == 1 && i < count; ++i)
      out[i] = unpacked[i / 8] >> i % 8 & 1;
  }
  return all;
}

}  // namespace toptag
