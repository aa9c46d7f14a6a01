// The Hardness tab: a run's episodes, the user's own data, adapting, and the protocol's results.

import { ViewsTab } from "../tab.js";
import { AdaptView } from "./adapt.js";
import { EpisodesView } from "./episodes.js";
import { ResultsView } from "./results.js";
import { ScoreView } from "./score.js";

const PURPOSE =
  "Find the sentences in your data that are most likely to be mislabelled, or teach a new type from a few examples. " +
  "Episodes shows how the few-shot model learnt to do that, and which sentences it found hard.";

export function mount(root, gradio) {
  const views = {
    Episodes: EpisodesView,
    "Score my data": ScoreView,
    Adapt: AdaptView,
    Results: ResultsView,
  };
  return new ViewsTab(root, gradio, views, PURPOSE);
}
