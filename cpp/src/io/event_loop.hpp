// The RDataFrame event loop: blocks of events in parallel, their results in input order.
#pragma once

#include <functional>

#include "io/event_reader.hpp"
#include "jets/finder.hpp"

namespace toptag {

/// Consecutive events of one file.
struct Block {
  std::size_t file;
  std::int64_t begin, end;
  EventReader* reader;
};

/// Works on a block, on any thread, and returns what is then to be done in input order.
using BlockTask = std::function<std::move_only_function<void()>(const Block&)>;

/// Checks every file against the plan, then runs `task` on blocks of at most `max_block` events.
/// Only a few blocks per thread are under way at a time, so memory does not grow with the input.
void run_event_loop(std::span<const DelphesFile> files, const ReadPlan& plan, unsigned threads,
                    Progress& progress, const BlockTask& task, std::int64_t max_block = 1000);

/// `search_event`, with the file and entry named in any error.
FoundJets search_entry(EventReader& reader, std::int64_t entry, const JetSettings& settings,
                       bool need_all_axes);

}  // namespace toptag
