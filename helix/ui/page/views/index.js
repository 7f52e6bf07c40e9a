// The views, in the order of the menu, each with its key.

import { Activity } from "./activity.js";
import { Conversations } from "./conversations.js";
import { Drafts } from "./drafts.js";
import { Insights } from "./insights.js";
import { Lessons } from "./lessons.js";
import { Deleted, Memory } from "./memory.js";
import { Problems } from "./problems.js";
import { Rules } from "./rules.js";
import { Shared } from "./shared.js";
import { Writer } from "./writer.js";

export const VIEWS = {
  lessons: { title: "Lessons", key: "1", View: Lessons },
  rules: { title: "Rules", key: "2", View: Rules },
  memory: { title: "Memory", key: "3", View: Memory },
  conversations: { title: "Conversations", key: "4", View: Conversations },
  insights: { title: "Insights", key: "5", View: Insights },
  shared: { title: "Shared", key: "6", View: Shared },
  deleted: { title: "Deleted", key: "7", View: Deleted },
  writer: { title: "Writer", key: "8", View: Writer },
  activity: { title: "Activity", key: "9", View: Activity },
  drafts: { title: "Drafts", key: "d", View: Drafts },
  problems: { title: "Problems", key: "p", View: Problems },
};
