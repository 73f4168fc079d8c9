#include "delphes/byte_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <format>

#include "toptag/error.hpp"

namespace toptag {

struct Source::Connection {
  std::timed_mutex mutex;
  std::unique_ptr<RemoteFile> file;
  std::exception_ptr failure;  // So that threads do not wait for a dead server one after the other.
  std::map<ByteRange, std::weak_ptr<const Bytes>> fetched;
};

ByteReader::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

ByteReader::ByteReader(std::shared_ptr<Source> source)
    : source_(std::move(source)), path_(source_->name.shown()) {
  const InputName& name = source_->name;
  if (name.is_remote()) {
    {
      const std::lock_guard lock(source_->mutex_);
      connection_ = source_->connection_.lock();
      if (!connection_) source_->connection_ = connection_ = std::make_shared<Source::Connection>();
    }
    with_server([&](Source::Connection& shared) {
      if (!shared.file) shared.file = remote_client(name).open(name, source_->check_in);
      size_ = shared.file->size();
    });
    return;
  }
  descriptor_.number = open(name.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;
  if (descriptor_.number < 0 || fstat(descriptor_.number, &status) != 0) {
    throw Error(path_, std::format("cannot be opened ({}). Check the path.", std::strerror(errno)));
  }
  if (!S_ISREG(status.st_mode)) throw Error(path_, "not a file. Name the ROOT files themselves.");
  size_ = status.st_size;
}

void ByteReader::with_server(const std::function<void(Source::Connection&)>& work) {
  std::unique_lock lock(connection_->mutex, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(100))) {
    if (source_->check_in) source_->check_in();
  }
  if (connection_->failure) std::rethrow_exception(connection_->failure);
  try {
    work(*connection_);
  } catch (const Error&) {
    connection_->failure = std::current_exception();
    throw;
  }
}

ByteReader::Pieces ByteReader::fetch(std::span<const ByteRange> ranges) {
  Pieces pieces;
  with_server([&](Source::Connection& shared) {
    std::vector<ByteRange> missing;
    for (const ByteRange& range : ranges) {
      if (!(pieces[range.position] = shared.fetched[range].lock())) missing.push_back(range);
    }
    std::vector<Bytes> got = shared.file->read(missing, source_->check_in);
    for (std::size_t i = 0; i < missing.size(); ++i) {
      shared.fetched[missing[i]] = pieces[missing[i].position] =
          std::make_shared<const Bytes>(std::move(got[i]));
    }
    std::erase_if(shared.fetched, [](const auto& entry) { return entry.second.expired(); });
  });
  return pieces;
}

const unsigned char* ByteReader::find_near(ByteRange range) const {
  const auto after = near_.upper_bound(range.position);
  if (after == near_.begin()) return nullptr;
  const auto& [position, piece] = *std::prev(after);
  const std::int64_t offset = range.position - position;
  return range.bytes <= std::ssize(*piece) - offset ? piece->data() + offset : nullptr;
}

void ByteReader::read_ahead(std::vector<ByteRange> ranges) {
  if (!connection_) return;
  std::erase_if(ranges, [&](ByteRange range) { return !holds(range); });  // They fail when read.
  std::ranges::sort(ranges);
  ranges.erase(std::ranges::unique(ranges).begin(), ranges.end());
  near_ = fetch(ranges);
}

void ByteReader::read(std::int64_t position, std::span<unsigned char> into) {
  const std::int64_t bytes = into.size();
  if (connection_ && bytes > 0) {
    constexpr std::int64_t least_fetched = 16'384;  // Headers come in small steps.
    if (is_far({position, bytes})) {
      const ByteRange more{position, std::min(std::max(bytes, least_fetched), size_ - position)};
      near_[position] = fetch({&more, 1})[position];
    }
    std::memcpy(into.data(), find_near({position, bytes}), bytes);
    return;
  }
  for (std::int64_t done = 0; done < bytes;) {
    const auto got = pread(descriptor_.number, into.data() + done, bytes - done, position + done);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) {
      throw Error(path_, std::format("cannot be read ({}). Check the disk.",
                                     got ? std::strerror(errno) : "it became shorter"));
    }
    done += got;
  }
}

}  // namespace toptag
