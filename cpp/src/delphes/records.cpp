#include "delphes/records.hpp"

#include <RZip.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include <format>

namespace toptag {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t file_header_bytes = 100, max_record_bytes = 1 << 30;
constexpr std::size_t block_header_bytes = 9;

std::size_t three_bytes(const unsigned char* bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16;
}

}  // namespace

RecordFile::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

RecordFile::RecordFile(const std::filesystem::path& path)
    : path_(path),
      descriptor_{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)},
      inflater_(nullptr, libdeflate_free_decompressor) {
  struct stat status;
  if (descriptor_.number < 0 || fstat(descriptor_.number, &status) != 0) {
    throw Error(path, std::format("cannot be opened ({}). Check the path.", std::strerror(errno)));
  }
  if (!S_ISREG(status.st_mode)) throw Error(path, "not a file. Name the ROOT files themselves.");
  size_ = status.st_size;
  if (size_ == 0) throw Error(path, "the file is empty. Copy or produce it again.");
  read_raw(0, std::min(size_, file_header_bytes));
  if (size_ < file_header_bytes || std::memcmp(raw_.data(), "root\0", 5) != 0) {
    throw Error(path, "not a ROOT file. Give the .root file that Delphes wrote.");
  }
  Fields fields(raw_, path_);
  fields.next<std::int32_t>();
  const bool wide = fields.next<std::int32_t>() >= 1'000'000;
  header_.begin = fields.next<std::int32_t>();
  const std::int64_t end = fields.position(wide);
  fields.position(wide), fields.next<std::int64_t>();  // The list of free gaps.
  header_.name_bytes = fields.next<std::int32_t>();
  if (end > size_) {
    throw Error(path,
                std::format("the file is truncated ({} of {} bytes). Copy or produce it again.",
                            size_, end));
  }
  inflater_.reset(libdeflate_alloc_decompressor());
  if (!inflater_) throw std::bad_alloc();
}

std::span<const unsigned char> RecordFile::read_raw(std::int64_t position, std::int64_t bytes) {
  if (bytes < 0 || bytes > max_record_bytes || position < 0 || position > size_ - bytes)
    throw corrupt(path_, "a record lies outside it");
  raw_.resize(bytes);
  for (std::int64_t done = 0; done < bytes;) {
    const auto got = pread(descriptor_.number, raw_.data() + done, bytes - done, position + done);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) {
      throw Error(path_, std::format("cannot be read ({}). Check the disk.",
                                     got ? std::strerror(errno) : "it became shorter"));
    }
    done += got;
  }
  return raw_;
}

std::span<const unsigned char> RecordFile::read(std::int64_t position, std::int64_t bytes,
                                                std::vector<unsigned char>& content) {
  const auto damaged = [&] {
    return corrupt(path_, std::format("the record at byte {} cannot be unpacked", position));
  };
  const Key key = Fields(read_raw(position, bytes), path_).key();
  const std::int64_t content_bytes = key.content_bytes, header_bytes = key.header_bytes;
  if (key.bytes != bytes || key.position != position || content_bytes > max_record_bytes)
    throw damaged();
  const std::span packed = std::span(raw_).subspan(header_bytes);
  if (content_bytes < std::ssize(packed)) throw damaged();
  if (content_bytes == std::ssize(packed)) {
    content.assign(packed.begin(), packed.end());
  } else {
    content.resize(content_bytes);
    if (!unpack(packed, content)) throw damaged();
  }
  return std::span(raw_).first(header_bytes);
}

bool RecordFile::unpack(std::span<unsigned char> packed, std::span<unsigned char> content) {
  while (!content.empty()) {
    if (packed.size() < block_header_bytes) return false;
    const std::size_t from = block_header_bytes + three_bytes(&packed[3]);
    const std::size_t to = three_bytes(&packed[6]);
    if (from > packed.size() || to > content.size() || to == 0) return false;
    const std::string_view method(reinterpret_cast<char*>(packed.data()), 3);
    if (method == "ZL\b") {
      // Delphes' default. libdeflate is faster than ROOT's zlib, and checks the sum too.
      if (libdeflate_zlib_decompress(inflater_.get(), &packed[block_header_bytes],
                                     from - block_header_bytes, content.data(), to, nullptr)) {
        return false;
      }
    } else {
      // LZ4, ZSTD, LZMA, and ROOT's oldest method. R__unzip would print about any other.
      if (!method.starts_with("L4") && method != "ZS\1" && method != "XZ\0"sv && method != "CS\b")
        return false;
      int from_bytes = from, to_bytes = to, produced = 0;
      R__unzip(&from_bytes, packed.data(), &to_bytes, content.data(), &produced);
      if (produced != static_cast<int>(to)) return false;
    }
    packed = packed.subspan(from);
    content = content.subspan(to);
  }
  return true;
}

}  // namespace toptag
