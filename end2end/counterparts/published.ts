// The published type of each thing that a fake emits: by platform, then by kind of event or by method.

import type * as Telegram from "@grammyjs/types";
import type { BlockAction, ButtonAction, SlashCommand } from "@slack/bolt";
import type { SlackEvent } from "@slack/types";
import type * as Slack from "@slack/web-api";
import type * as Discord from "discord-api-types/v10";

/** A type as JSON can have it: with values in place of enums, and without the fields that can only be undefined. */
export type Wire<T> = T extends string
  ? `${T}`
  : T extends number
    ? Bare<T>
    : T extends readonly (infer Item)[]
      ? Wire<Item>[]
      : T extends object
        ? { [K in keyof T as T[K] extends undefined ? never : K]: K extends "flags" ? number : Wire<T[K]> }
        : T;

type Bare<T extends number> = `${T}` extends `${infer Value extends number}` ? Value : number;

type Methods = Telegram.ApiMethods<never>;

/** Slack's events carry these fields too, which its types of events leave out. */
type WithOmitted<Event> = Event extends { type: "message" | "app_mention" }
  ? Event & {
      app_id?: string;
      parent_user_id?: string;
      message?: object;
      previous_message?: object;
      files?: Slack.FilesInfoResponse["file"][];
    }
  : Event;

export interface Published {
  telegram: { update: Telegram.Update } & {
    [Method in keyof Methods]: Telegram.ApiSuccess<ReturnType<Methods[Method]>>;
  };
  slack: {
    events_api: { [field: string]: unknown; event: WithOmitted<SlackEvent> };
    interactive: BlockAction<ButtonAction>;
    slash_commands: SlashCommand;
    "auth.test": Slack.AuthTestResponse;
    "chat.postMessage": Slack.ChatPostMessageResponse;
    "chat.update": Slack.ChatUpdateResponse;
    "conversations.info": Slack.ConversationsInfoResponse;
    "users.info": Slack.UsersInfoResponse;
  };
  discord: {
    frame: Discord.GatewayReceivePayload;
    application: Discord.RESTGetCurrentApplicationResult;
    channel: Discord.RESTGetAPIChannelResult;
    commands: Discord.RESTPutAPIApplicationCommandsResult;
    gateway: Discord.RESTGetAPIGatewayBotResult;
    send: Discord.RESTPostAPIChannelMessageResult;
    user: Discord.RESTGetAPICurrentUserResult;
  };
}
