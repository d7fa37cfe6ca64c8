// The interface of every format that 'import SOURCE' reads. Each has a file in this folder.
#pragma once

#include "datasets/import_options.h"
#include "datasets/input/source.h"
#include "datasets/raw_dataset.h"

namespace halognn {

struct Format {
  const char* name;
  // By the members' names alone.
  bool (*recognises)(const Source& source);
  RawDataset (*read)(Source& source, const ImportOptions& options, const Notify& notify);
  // Its publisher decides which files there are, so those that the reader does not open, such as
  // OGB's mapping folder, are passed over. Any other format refuses them if they may hold data.
  bool is_published = false;
};

extern const Format arrays_format;
extern const Format edge_list_format;
extern const Format graphsaint_format;
extern const Format linqs_format;
extern const Format matrix_market_format;
extern const Format metis_format;
extern const Format n_triples_format;
extern const Format ogb_format;
extern const Format pubmed_format;
extern const Format reddit_format;

// Refuses a source that no format reads, or that holds data which its format does not use.
RawDataset read_source(const ImportOptions& options, const Notify& notify);

}  // namespace halognn
