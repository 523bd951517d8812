/**
 * Where push stands in this browser. The inbox works in every state but `signed-out`.
 * @typedef {"loading" | "on" | "off" | "denied" | "signed-out" | "unsupported"
 *   | "insecure-context" | "needs-install" | "worker-not-ready" | "push-service-error"
 *   | "api-error"} PushState
 */

/**
 * What a consent is for. With neither field, it covers every kind and community.
 * @typedef {object} Topic
 * @property {string} [purpose] A purpose from the catalogue.
 * @property {string} [communityId]
 */

/**
 * The two halves of turning push off, which succeed or fail apart.
 * @typedef {object} Outcome
 * @property {"done" | "kept" | "failed"} browser `kept`: another topic still needs it.
 * @property {"done" | "pending" | "failed"} server `pending`: it finishes on a later load.
 */

/**
 * What `claim()` found.
 * @typedef {object} Claim
 * @property {"claimed" | "no-guest" | "signed-out"} status
 * @property {string | null} guestId The guest that this call has moved, and that no longer exists.
 */

/**
 * One consent of one browser. It holds no endpoint and no keys.
 * @typedef {object} PushRecord
 * @property {string} recordId
 * @property {string} browserId
 * @property {string} pushService
 * @property {string} purpose
 * @property {string | null} communityId
 * @property {string | null} origin
 * @property {string} permission
 * @property {string} subscriptionState
 * @property {string} deliveryState
 * @property {string} keyVersion
 * @property {string} createdAt
 * @property {string} lastReconciledAt
 * @property {string} retentionUntil
 * @property {string} nextAction
 * @property {string | null} reason
 */

/**
 * A browser on which the person has push turned on.
 * @typedef {object} Device
 * @property {string} id
 * @property {boolean} current Whether it is the browser that asks.
 * @property {string} pushService
 * @property {string} lastSeenAt
 * @property {boolean} stale Its push service has dropped it, so no push arrives until it renews.
 * @property {PushRecord[]} records
 */

/**
 * @typedef {object} InboxItem
 * @property {string} id
 * @property {string} title
 * @property {string} body
 * @property {string} url
 * @property {number} count The events in it. Above 1, it is a batch, whose text changes in place.
 * @property {string | null} kind
 * @property {string} family
 * @property {string} type
 * @property {string} severity
 * @property {string | null} community_id
 * @property {string | null} tenant
 * @property {string} created_at
 * @property {string | null} read_at
 * @property {string | null} archived_at
 * @property {string | null} clicked_at
 * @property {string | null} lang The title's language, where it is known.
 * @property {"ltr" | "rtl"} dir The title's direction.
 * @property {string | null} image
 * @property {string | null} icon
 * @property {Action[]} actions Up to two.
 * @property {Record<string, unknown> | null} data The sender's own object.
 */

/** @typedef {{id: string, label: string, url: string}} Action */

/**
 * Narrows a list, a count or a read-all.
 * @typedef {object} InboxFilter
 * @property {string | string[] | null} [kind] One kind, or any of several.
 * @property {string | null} [tenant]
 */

/**
 * @typedef {object} Preferences
 * @property {string} lang
 * @property {string[]} languages Read-only: the choices for `lang`.
 * @property {number} max_per_day
 * @property {number} max_per_day_limit Read-only: the ceiling of `max_per_day`.
 * @property {string[]} enabled_notification_kinds
 * @property {boolean} channel_email
 * @property {string | null} email
 * @property {boolean} email_confirmed Read-only.
 * @property {string | null} confirmation_sent_at Read-only.
 * @property {EmailStatus | null} email_status Read-only. Null without an address.
 * @property {string | null} confirmation_resend_at Read-only: no new link is sent before then.
 * @property {string} timezone
 * @property {boolean} timezone_chosen False for a default, or a browser's hint.
 * @property {{start: string, end: string} | null} quiet_hours
 * @property {Record<string, Partial<Channels>>} kinds Only the switches that the person has set.
 * @property {"off" | "daily" | "weekly"} email_digest
 * @property {string} digest_at Such as "08:00", in `timezone`.
 */

/**
 * @typedef {"confirmed" | "pending" | "expired" | "not_sent" | "bounced" | "complained"
 *   | "unavailable"} EmailStatus
 */

/** @typedef {{push: boolean, email: boolean}} Channels */

/**
 * One kind's switches. Null restores the default.
 * @typedef {{enabled?: boolean | null, push?: boolean | null, email?: boolean | null}} KindChanges
 */

/**
 * @typedef {{[Name in Exclude<keyof Preferences, "kinds">]?: Preferences[Name] | null}
 *   & {kinds?: Record<string, KindChanges | null> | null}} PreferenceChanges
 */

/**
 * @typedef {object} Kind
 * @property {string} kind
 * @property {string} label
 * @property {string} description
 * @property {string} cadence
 * @property {boolean} enabled
 * @property {boolean} editable
 * @property {Channels} channels The catalogue's defaults, under the person's switches.
 */

/**
 * @typedef {object} Receipt
 * @property {"complete" | "in_progress"} status
 * @property {{store: string, state: string, until: string | null}[]} stores
 */

export {};
