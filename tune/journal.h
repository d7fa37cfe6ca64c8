// What a search must remember in order to resume.
//
// This is version 1 of tuning.json. It has a `version`, a `checksum` of all the rest, and each
// member of Journal under its own name. Each of its `trials` has the members of a Trial:
//
//   choices, settings, move, note, takes_more_seeds
//   status    One of trial_status_names.
//   saved     Null, or the place of a run and the name of its folder.
//   runs      For each seed: valid, test, valid_loss, epochs, best_epoch, seconds and curve.
//
// A `curve` lists [epoch, best validation score, lowest validation loss] for the epochs at which
// either improved.
#pragma once

#include "tune/trials.h"

namespace halognn {

struct Journal {
  std::uint64_t dataset_fingerprint = 0;
  Choices flags;  // Those that a resumed search takes, unless they are given again.
  std::vector<std::string> grid;
  Choices settings;             // The values that those flags give every setting.
  std::set<std::string> fixed;  // The settings that the search may not choose.
  std::vector<Trial> trials;
  std::string adopted;                  // The name of the run whose files the search's folder has.
  std::uint64_t model_fingerprint = 0;  // Of that run's model file.
};

std::string to_json_text(const Journal& journal);
Journal read_journal(const std::filesystem::path& path);

}  // namespace halognn
