--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: is_held(timestamp with time zone); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.is_held(renewed timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN ((renewed IS NOT NULL) AND (GREATEST(renewed, pg_postmaster_start_time()) > (now() - '00:00:08'::interval)));


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: artifacts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.artifacts (
    mission_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    content bytea NOT NULL
);


--
-- Name: cluster_locks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cluster_locks (
    shard_id character varying(50) NOT NULL,
    address character varying(255) NOT NULL,
    acquired_at timestamp without time zone NOT NULL
);


--
-- Name: cluster_runner_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cluster_runner_migrations (
    migration_id integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    name text NOT NULL
);


--
-- Name: cluster_runners; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cluster_runners (
    machine_id integer NOT NULL,
    address character varying(255) NOT NULL,
    runner text NOT NULL,
    healthy boolean DEFAULT true NOT NULL,
    last_heartbeat timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: cluster_runners_machine_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.cluster_runners_machine_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: cluster_runners_machine_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.cluster_runners_machine_id_seq OWNED BY public.cluster_runners.machine_id;


--
-- Name: commands; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.commands (
    mission_id text NOT NULL COLLATE pg_catalog."C",
    id integer NOT NULL,
    sending uuid NOT NULL,
    command text NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    mission_id text NOT NULL COLLATE pg_catalog."C",
    seq integer NOT NULL,
    at text NOT NULL,
    thread text NOT NULL,
    type text NOT NULL,
    data text NOT NULL,
    hash text NOT NULL
);


--
-- Name: migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.migrations (
    migration_id integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    name text NOT NULL
);


--
-- Name: missions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.missions (
    number bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    epoch integer NOT NULL,
    claim uuid NOT NULL,
    renewed timestamp with time zone,
    last_seq integer DEFAULT 0 NOT NULL,
    last_hash text DEFAULT ''::text NOT NULL,
    ended boolean DEFAULT false NOT NULL,
    last_command integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');


--
-- Name: missions_number_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.missions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.missions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: summaries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.summaries (
    mission_id text NOT NULL COLLATE pg_catalog."C",
    summary text NOT NULL
);


--
-- Name: unattended; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.unattended AS
 SELECT missions.number,
    missions.id,
    missions.last_seq AS seq
   FROM public.missions
  WHERE ((NOT missions.ended) AND (missions.last_seq > 0) AND (NOT public.is_held(missions.renewed)));


--
-- Name: cluster_runners machine_id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cluster_runners ALTER COLUMN machine_id SET DEFAULT nextval('public.cluster_runners_machine_id_seq'::regclass);


--
-- Data for Name: artifacts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.artifacts VALUES ('748688574622', 'f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583', '\x23207632206769742062756e646c650a3563323461666635363233333764633965376436636130643337396665383736316238393335663220726566732f746865736575732f62756e646c65640a0a5041434b00000002000000039809789c958b410a02311004ef79c5dc05994c426240c43fe807c66c0705c34a76049f6fbeb075a84341d9004882a6526bccb13198735d5a467c0844436b288a25b1c6e4f46bcf75d01d9bd1d9a6aff869ffbc71ac6bbf90cfe52422c17b3af0c4cdda5f66d8b1b89be930f70716442de9a102789c3334303033315148d42ba9286108ff31ef62f1a9472a4ebf2e061f7435abe80d2d4b0600d1dd0e0f37789c4b2acacf4ecde302000b4d028c1cc94637cfbe442525564b9d50d50450f5620767');
INSERT INTO public.artifacts VALUES ('748688574622', '29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c', '\x5b5b22696e666f2f6578636c756465222c226e6f64655f6d6f64756c65732f5c6e2e6e79635f6f75747075742f5c6e2e65736c696e7463616368655c6e2a2e74736275696c64696e666f5c6e2e747572626f2f5c6e6e706d2d64656275672e6c6f672a5c6e2a2a2f7461726765742f64656275672f5c6e2a2a2f7461726765742f72656c656173652f5c6e2a2a2f7461726765742f746d702f5c6e2a2a2f7461726765742f43414348454449522e5441475c6e2a2a2f7461726765742f2e727573742a5f2a2e6a736f6e5c6e5f5f707963616368655f5f2f5c6e2a2e7079635c6e2a2e6567672d696e666f2f5c6e2e7079746573745f63616368652f5c6e2e6d7970795f63616368652f5c6e2e727566665f63616368652f5c6e2e6879706f7468657369732f5c6e2e746f782f5c6e2e76656e762f5c6e2e636f7665726167655c6e2e44535f53746f72655c6e5c6e2320676974206c732d66696c6573202d2d6f7468657273202d2d6578636c7564652d66726f6d3d2e6769742f696e666f2f6578636c7564655c6e23204c696e657320746861742073746172742077697468202723272061726520636f6d6d656e74732e5c6e2320466f7220612070726f6a656374206d6f73746c7920696e20432c2074686520666f6c6c6f77696e6720776f756c64206265206120676f6f6420736574206f665c6e23206578636c756465207061747465726e732028756e636f6d6d656e74207468656d20696620796f752077616e7420746f20757365207468656d293a5c6e23202a2e5b6f615d5c6e23202a7e5c6e5c6e225d5d');
INSERT INTO public.artifacts VALUES ('748688574622', 'b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a', '\x7b2272756e73223a5b7b226e616d65223a2267726570202d7120666978656420612e747874222c226b696e64223a22636865636b222c22636f6465223a312c226f7574707574223a22227d5d2c22657863757361626c65223a5b5d2c2272756c6573223a5b5d2c226e6f746573223a5b5d7d');
INSERT INTO public.artifacts VALUES ('748688574622', '35ad9ed0f93302a4921d4d0aa5f8f69d5cd32fdf9e29f98e65a25655755d871d', '\x23207632206769742062756e646c650a2d356332346166663536323333376463396537643663613064333739666538373631623839333566322053746172740a3332623361323062326333363963623962346235383131373335326261396461393866663465616320726566732f746865736575732f62756e646c65640a0a5041434b0000000200000003990d789c958b490ec2300c00ef7d85ef5c12a7d9248478041f701d5b45148292547c9f4abc8039cd61663411305cc8cabcb093482670d0949451797164d84a3254724938bda9c96b80679c49d507742e16ce124b6032c5c5ac9262b04bcace2b4eb48fb536b8add265ef701e3fb96e95695b6b1f17b031274474e8e1640e26aecfe77d0cf9739b8e1a3eb53da057506a5fa4904332a102789c3334303033315148d42ba9286178b54abf9529f4f6ead562ec3e2aab569aee6cf0b70500b63b0be936789c4bcbac484de102000858021be2f43f0466fccd848b220b73dcfb6abd4376be9b');
INSERT INTO public.artifacts VALUES ('748688574622', 'e56e2cc26d1aef967a8edd6210f68f5726fc4ceba7cf8c9ff1e4c9569fa3a1a7', '\x23207632206769742062756e646c650a2d356332346166663536323333376463396537643663613064333739666538373631623839333566322053746172740a6366613132353638626637336132353162663963356135633062343261383361613266373639363120726566732f746865736575732f62756e646c65640a0a5041434b00000002000000039f15789c9590cb4a04311045f7f98a2c1511f2aeca20e20fb852dc572a15ba7166229df4ffdba2ccdebbba70389b3337116db8929550d80b90499c1a6263d7b878326c050dd55cd1a92fdae43a756417a8b5989cf750390bd4c464aa87dc0421d982d9c7e614ed73e99b7e5f64c83ef4d3fc3d2fe7ce745efa98cfda4246e79c77a01fcc31c5fd7259e7947f6aaaf6ab28f5e73cbeae63acfd7ad21030214608c9b91b7d9b34f771d23f8ebee345f853eafd0d7fc856579e875c02c6268da8659b33b848686b0a479e9c0bdbd04c31f64800297a4bd9fb0a50121a2c4c351af50dae0e6aeca102789c3334303033315148d42ba9286178b54abf9529f4f6ead562ec3e2aab569aee6cf0b70500b63b0be936789c4bcbac484de102000858021b9b655a1869767bc3a32d14b356945dd691e3a6ff');
INSERT INTO public.artifacts VALUES ('383ca201dbb4', 'f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583', '\x23207632206769742062756e646c650a3563323461666635363233333764633965376436636130643337396665383736316238393335663220726566732f746865736575732f62756e646c65640a0a5041434b00000002000000039809789c958b410a02311004ef79c5dc05994c426240c43fe807c66c0705c34a76049f6fbeb075a84341d9004882a6526bccb13198735d5a467c0844436b288a25b1c6e4f46bcf75d01d9bd1d9a6aff869ffbc71ac6bbf90cfe52422c17b3af0c4cdda5f66d8b1b89be930f70716442de9a102789c3334303033315148d42ba9286108ff31ef62f1a9472a4ebf2e061f7435abe80d2d4b0600d1dd0e0f37789c4b2acacf4ecde302000b4d028c1cc94637cfbe442525564b9d50d50450f5620767');
INSERT INTO public.artifacts VALUES ('383ca201dbb4', '29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c', '\x5b5b22696e666f2f6578636c756465222c226e6f64655f6d6f64756c65732f5c6e2e6e79635f6f75747075742f5c6e2e65736c696e7463616368655c6e2a2e74736275696c64696e666f5c6e2e747572626f2f5c6e6e706d2d64656275672e6c6f672a5c6e2a2a2f7461726765742f64656275672f5c6e2a2a2f7461726765742f72656c656173652f5c6e2a2a2f7461726765742f746d702f5c6e2a2a2f7461726765742f43414348454449522e5441475c6e2a2a2f7461726765742f2e727573742a5f2a2e6a736f6e5c6e5f5f707963616368655f5f2f5c6e2a2e7079635c6e2a2e6567672d696e666f2f5c6e2e7079746573745f63616368652f5c6e2e6d7970795f63616368652f5c6e2e727566665f63616368652f5c6e2e6879706f7468657369732f5c6e2e746f782f5c6e2e76656e762f5c6e2e636f7665726167655c6e2e44535f53746f72655c6e5c6e2320676974206c732d66696c6573202d2d6f7468657273202d2d6578636c7564652d66726f6d3d2e6769742f696e666f2f6578636c7564655c6e23204c696e657320746861742073746172742077697468202723272061726520636f6d6d656e74732e5c6e2320466f7220612070726f6a656374206d6f73746c7920696e20432c2074686520666f6c6c6f77696e6720776f756c64206265206120676f6f6420736574206f665c6e23206578636c756465207061747465726e732028756e636f6d6d656e74207468656d20696620796f752077616e7420746f20757365207468656d293a5c6e23202a2e5b6f615d5c6e23202a7e5c6e5c6e225d5d');
INSERT INTO public.artifacts VALUES ('383ca201dbb4', 'b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a', '\x7b2272756e73223a5b7b226e616d65223a2267726570202d7120666978656420612e747874222c226b696e64223a22636865636b222c22636f6465223a312c226f7574707574223a22227d5d2c22657863757361626c65223a5b5d2c2272756c6573223a5b5d2c226e6f746573223a5b5d7d');
INSERT INTO public.artifacts VALUES ('383ca201dbb4', '32c0b3a99805d509e3ee7dc309f3c93e05f5aa3620a668f6b03fea4b850c515f', '\x23207632206769742062756e646c650a2d356332346166663536323333376463396537643663613064333739666538373631623839333566322053746172740a6336356562613066373165653963613565366364656230326138643535636166613663663663353620726566732f746865736575732f62756e646c65640a0a5041434b0000000200000003990d789c958c4b0ec2300c05f73985f76cf2693e9610ea21b8809bd82aa2252849c5f5a9c40978ab59ccbcd1982163280b890989d1198e5314cd9853294225789dd0ba6026abded4f835c0673b91880fd6b95832722c21932e2ea2708ac12c099d17abe8186b6d705fb9f3d1e13a7e306f35d3b6d63e6e6022266bcf2303177d4ee5baef8f31f8cf4c9d367c6a7b42af20d4beedf44230a102789c3334303033315148d42ba92861608e6d9bd0e2fb2ea4bea62952937fd7a7353a6b9c01b0bf0c493d789c2b2ec9ccc951482acacf4ecde30200242104d4fd5bbe0b46dd24eab0317a64cb698b6875dfefcf');
INSERT INTO public.artifacts VALUES ('383ca201dbb4', '9fc2e68eaf893c68f5c05a9ea7dec796dfbd054680f843935d0fb9829c498b1c', '\x23207632206769742062756e646c650a2d356332346166663536323333376463396537643663613064333739666538373631623839333566322053746172740a3236366336383732306330386164353265626266366464666236656138633535303538653363353820726566732f746865736575732f62756e646c65640a0a5041434b00000002000000039416789c958dbd6ac43010847b3d85ca841090b4fa3521e4055225a45f6977b1c0773e6cf9fd63b8707da61a98f966c6c6ac5b8954516ccc5cc072f2490c979689042906938b8368bd5337dcf83a7468cea348880e20512b9c28363404a908e7146dcd05823885c798d74d7fcfbcf3b1ebb771371fcbda7099d77dbc6b9b4a76ee1c02fd624ea9b65e2e7d0cfe27a604fbc2a4d41ff5fad9f7bdafd749438686ce58aad53fd2af81e3d8277da7f453dbfa79d9f1f9d1f8e18d7a1b93f681218b654cd5db1ab3879cd887689a4de0a85a092c990c7b1b41aa31ae60a0560b2387148dfa0518116cd7a102789c3334303033315148d42ba92861608e6d9bd0e2fb2ea4bea62952937fd7a7353a6b9c01b0bf0c493d789c2b2ec9ccc951482acacf4ecde30200242104d41658ad1e1956a6176d58b76cbcc406750b33f62b');
INSERT INTO public.artifacts VALUES ('5b796ad6d116', 'f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583', '\x23207632206769742062756e646c650a3563323461666635363233333764633965376436636130643337396665383736316238393335663220726566732f746865736575732f62756e646c65640a0a5041434b00000002000000039809789c958b410a02311004ef79c5dc05994c426240c43fe807c66c0705c34a76049f6fbeb075a84341d9004882a6526bccb13198735d5a467c0844436b288a25b1c6e4f46bcf75d01d9bd1d9a6aff869ffbc71ac6bbf90cfe52422c17b3af0c4cdda5f66d8b1b89be930f70716442de9a102789c3334303033315148d42ba9286108ff31ef62f1a9472a4ebf2e061f7435abe80d2d4b0600d1dd0e0f37789c4b2acacf4ecde302000b4d028c1cc94637cfbe442525564b9d50d50450f5620767');
INSERT INTO public.artifacts VALUES ('5b796ad6d116', '29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c', '\x5b5b22696e666f2f6578636c756465222c226e6f64655f6d6f64756c65732f5c6e2e6e79635f6f75747075742f5c6e2e65736c696e7463616368655c6e2a2e74736275696c64696e666f5c6e2e747572626f2f5c6e6e706d2d64656275672e6c6f672a5c6e2a2a2f7461726765742f64656275672f5c6e2a2a2f7461726765742f72656c656173652f5c6e2a2a2f7461726765742f746d702f5c6e2a2a2f7461726765742f43414348454449522e5441475c6e2a2a2f7461726765742f2e727573742a5f2a2e6a736f6e5c6e5f5f707963616368655f5f2f5c6e2a2e7079635c6e2a2e6567672d696e666f2f5c6e2e7079746573745f63616368652f5c6e2e6d7970795f63616368652f5c6e2e727566665f63616368652f5c6e2e6879706f7468657369732f5c6e2e746f782f5c6e2e76656e762f5c6e2e636f7665726167655c6e2e44535f53746f72655c6e5c6e2320676974206c732d66696c6573202d2d6f7468657273202d2d6578636c7564652d66726f6d3d2e6769742f696e666f2f6578636c7564655c6e23204c696e657320746861742073746172742077697468202723272061726520636f6d6d656e74732e5c6e2320466f7220612070726f6a656374206d6f73746c7920696e20432c2074686520666f6c6c6f77696e6720776f756c64206265206120676f6f6420736574206f665c6e23206578636c756465207061747465726e732028756e636f6d6d656e74207468656d20696620796f752077616e7420746f20757365207468656d293a5c6e23202a2e5b6f615d5c6e23202a7e5c6e5c6e225d5d');
INSERT INTO public.artifacts VALUES ('5b796ad6d116', 'b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a', '\x7b2272756e73223a5b7b226e616d65223a2267726570202d7120666978656420612e747874222c226b696e64223a22636865636b222c22636f6465223a312c226f7574707574223a22227d5d2c22657863757361626c65223a5b5d2c2272756c6573223a5b5d2c226e6f746573223a5b5d7d');
INSERT INTO public.artifacts VALUES ('1009566c4b52', 'f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583', '\x23207632206769742062756e646c650a3563323461666635363233333764633965376436636130643337396665383736316238393335663220726566732f746865736575732f62756e646c65640a0a5041434b00000002000000039809789c958b410a02311004ef79c5dc05994c426240c43fe807c66c0705c34a76049f6fbeb075a84341d9004882a6526bccb13198735d5a467c0844436b288a25b1c6e4f46bcf75d01d9bd1d9a6aff869ffbc71ac6bbf90cfe52422c17b3af0c4cdda5f66d8b1b89be930f70716442de9a102789c3334303033315148d42ba9286108ff31ef62f1a9472a4ebf2e061f7435abe80d2d4b0600d1dd0e0f37789c4b2acacf4ecde302000b4d028c1cc94637cfbe442525564b9d50d50450f5620767');
INSERT INTO public.artifacts VALUES ('1009566c4b52', '29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c', '\x5b5b22696e666f2f6578636c756465222c226e6f64655f6d6f64756c65732f5c6e2e6e79635f6f75747075742f5c6e2e65736c696e7463616368655c6e2a2e74736275696c64696e666f5c6e2e747572626f2f5c6e6e706d2d64656275672e6c6f672a5c6e2a2a2f7461726765742f64656275672f5c6e2a2a2f7461726765742f72656c656173652f5c6e2a2a2f7461726765742f746d702f5c6e2a2a2f7461726765742f43414348454449522e5441475c6e2a2a2f7461726765742f2e727573742a5f2a2e6a736f6e5c6e5f5f707963616368655f5f2f5c6e2a2e7079635c6e2a2e6567672d696e666f2f5c6e2e7079746573745f63616368652f5c6e2e6d7970795f63616368652f5c6e2e727566665f63616368652f5c6e2e6879706f7468657369732f5c6e2e746f782f5c6e2e76656e762f5c6e2e636f7665726167655c6e2e44535f53746f72655c6e5c6e2320676974206c732d66696c6573202d2d6f7468657273202d2d6578636c7564652d66726f6d3d2e6769742f696e666f2f6578636c7564655c6e23204c696e657320746861742073746172742077697468202723272061726520636f6d6d656e74732e5c6e2320466f7220612070726f6a656374206d6f73746c7920696e20432c2074686520666f6c6c6f77696e6720776f756c64206265206120676f6f6420736574206f665c6e23206578636c756465207061747465726e732028756e636f6d6d656e74207468656d20696620796f752077616e7420746f20757365207468656d293a5c6e23202a2e5b6f615d5c6e23202a7e5c6e5c6e225d5d');
INSERT INTO public.artifacts VALUES ('1009566c4b52', 'b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a', '\x7b2272756e73223a5b7b226e616d65223a2267726570202d7120666978656420612e747874222c226b696e64223a22636865636b222c22636f6465223a312c226f7574707574223a22227d5d2c22657863757361626c65223a5b5d2c2272756c6573223a5b5d2c226e6f746573223a5b5d7d');
INSERT INTO public.artifacts VALUES ('1009566c4b52', '779b3adaaf1c4966af38d3882de503e46a17c4ce9d9fa51aa4ed73e0a8e263bd', '\x23207632206769742062756e646c650a2d356332346166663536323333376463396537643663613064333739666538373631623839333566322053746172740a6464616663383431306336623166656136646565376535356136653830373239643161346131373120726566732f746865736575732f62756e646c65640a0a5041434b0000000200000003990d789c958b490ec2300c00ef7d85ef5c126773248478041f705d4745148292547c9f4abc8039cd61663455c060037b933d46e43990a0232fd65bb2c18928594643254c6f6efa1a10043d9712223a9716c99a96286c169772514ad1ce945d2838f13ed6dae0b66ad7bdc379fce4ba55e16dad7d5cc0a64c88e83cc2c91c4c529fcffb18fae7361d357c6a7b40af50b87d010b49411ea304789c3334303033315148d42ba9286108ff31ef62f1a9472a4ebf2e061f7435abe80d2d4b368428c8494d494f2d62b8c032f16f5df4b65f1a47c517ec36dab1952d78ae2f00869b1bfd32789c33e40200006e003ca8a2ded6a65b97de3811e24cdd34482402dd5d93');


--
-- Data for Name: cluster_locks; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: cluster_runner_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.cluster_runner_migrations VALUES (1, '2026-12-25 18:11:53.302554+00', 'create_tables');


--
-- Data for Name: cluster_runners; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.cluster_runners VALUES (1, '127.0.0.1:37265', '{"address":{"host":"127.0.0.1","port":37265},"groups":["default"],"weight":4}', true, '2026-12-25 18:12:21.729394');


--
-- Data for Name: commands; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES ('748688574622', 1, '2026-12-25T18:11:58.054Z', 'main', 'mission.open', '{"goal":"done","criteria":[{"name":"grep -q fixed a.txt","kind":"check"}],"require":"judged","budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"spec":{"root":"/mnt/repo","folder":"","carried":[],"copied":[],"leftBehind":[],"goal":"done","model":"anthropic/claude-sonnet-5-5","hosted":false,"roles":[{"name":"explorer","description":"It only reads: use it for a question that takes many files to answer.","prompt":"Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.","tools":["read_file","glob","grep"],"model":null}],"offers":[],"check":["grep -q fixed a.txt"],"inferred":false,"holdout":[],"holdoutFiles":[],"judge":[],"rules":[],"require":"judged","protect":[],"allowEdit":[],"knownFailing":[],"setup":null,"sandbox":"off","network":false,"askBefore":[],"contextTokens":null,"attempts":1,"budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"checkTimeoutMillis":600000,"base":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","head":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","author":{"name":"Theseus","email":"theseus@localhost"},"submodules":[],"kind":"repository","workspace":null,"luggage":{"base":["f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583"],"ignores":"29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c"}}}', '0e9403eaa2111e50e0b666fe8291453bb4aa2f71fa6b2b13dc841038eec9654e');
INSERT INTO public.events VALUES ('748688574622', 2, '2026-12-25T18:12:00.718Z', 'main', 'mission.start', '{}', 'cf23bee70ea94726983168681ee3a166d0102b9b75ef128d918afe72c0c98024');
INSERT INTO public.events VALUES ('748688574622', 3, '2026-12-25T18:12:02.147Z', 'main', 'proof.command', '{"stage":"base","command":"grep -q fixed a.txt"}', 'dbc38576c63ee59d0c04e3fbe63af7cdf3b0830e635619fed6e3065261548c53');
INSERT INTO public.events VALUES ('748688574622', 4, '2026-12-25T18:12:02.500Z', 'main', 'criterion.result', '{"name":"grep -q fixed a.txt","kind":"check","phase":"before","outcome":"fail","detail":"Exit code 1."}', 'ea142980f8792e20470a9751e2e557a60c150ff3457ef9bac6872a6b2235a6f3');
INSERT INTO public.events VALUES ('748688574622', 5, '2026-12-25T18:12:02.807Z', 'main', 'mission.baseline', '{"opened":{"baseline":"b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a","notes":[]}}', 'a33fe52fe273ac0d34980caf16815884025b02b3324ffc05fd8d006ca8ca44d5');
INSERT INTO public.events VALUES ('748688574622', 6, '2026-12-25T18:12:02.869Z', 'main', 'message.user', '{"text":"# Goal\ndone\n\n# Done when\n`grep -q fixed a.txt` must pass. It fails now:\n```\nExit code 1.\n```\n\n# Files in the working folder\na.txt\n\nStart by calling a tool to look at the code.\n\nThis mission may move to another machine between two steps. The files that git tracks or would add move with it. Ignored files and your own commits do not."}', '85e377f05e2ce205060512bad191def8db5c60ec8cc38e110e2419b1952d9e12');
INSERT INTO public.events VALUES ('748688574622', 7, '2026-12-25T18:12:04.323Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"","calls":[{"id":"call_0_0","name":"explorer","input":{"task":"Look"}}],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', 'f4da30101259b6786c468dd6eb287605404632e492156140ed24ee124b6df9e8');
INSERT INTO public.events VALUES ('748688574622', 8, '2026-12-25T18:12:04.377Z', 'main', 'tool.call', '{"id":"call_0_0","name":"explorer","input":{"task":"Look"}}', '33c4ee9de57bb1ae648a06ad621987e46e038480f5ab1e4ead670e00080e72ee');
INSERT INTO public.events VALUES ('748688574622', 9, '2026-12-25T18:12:04.387Z', 'main', 'dispatch.open', '{"callId":"call_0_0","thread":"main/call_0_0.1"}', '023ad6552876183d4064320ad256cf7ae5534dc3e2f96e248fd4d192d2f96bd1');
INSERT INTO public.events VALUES ('748688574622', 10, '2026-12-25T18:12:04.408Z', 'main/call_0_0.1', 'message.user', '{"text":"Look"}', '49ead1083bc4ce7f9bfb0e8397cf3d6f3cf8223fc1a4dbf0024c8997ff49c354');
INSERT INTO public.events VALUES ('748688574622', 11, '2026-12-25T18:12:04.486Z', 'main/call_0_0.1', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"Done.","calls":[],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', '3f189f756d5e55b8c6e11e48929cce5ac5f0eb369cea488f2c3434e379f4854b');
INSERT INTO public.events VALUES ('748688574622', 12, '2026-12-25T18:12:04.528Z', 'main/call_0_0.1', 'dispatch.answer', '{"text":"Done."}', '65ee64c36612d6284d5735d6c6353ff85731c7f8b3e48bd4b84106a7534d27cd');
INSERT INTO public.events VALUES ('748688574622', 13, '2026-12-25T18:12:04.551Z', 'main', 'tool.result', '{"id":"call_0_0","name":"explorer","text":"Done.","isError":false}', '8dc53d8771a6b28b20a43fd9cd622194997444f26f7c86a8df23ae9f4ab28ee1');
INSERT INTO public.events VALUES ('748688574622', 14, '2026-12-25T18:12:04.613Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"","calls":[{"id":"call_1_0","name":"write_file","input":{"path":"a.txt","content":"fixed\n"}}],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', '3f482ec2b9fd355f0c4332c07277946476d87c70a3f196d23d1c9b9e45f53fbd');
INSERT INTO public.events VALUES ('748688574622', 15, '2026-12-25T18:12:04.622Z', 'main', 'tool.call', '{"id":"call_1_0","name":"write_file","input":{"path":"a.txt","content":"fixed\n"}}', '62457e090d37c0a963760a3acdd24ce5dc505ac02ca88652f5d4b3e2ddb163fd');
INSERT INTO public.events VALUES ('748688574622', 16, '2026-12-25T18:12:05.255Z', 'main', 'travel.work', '{"commit":"32b3a20b2c369cb9b4b58117352ba9da98ff4eac","tree":"0cda1e4bc3e7a06c6f88fc2fcb3a0c1e80ad9d82","bundle":["35ad9ed0f93302a4921d4d0aa5f8f69d5cd32fdf9e29f98e65a25655755d871d"]}', '658d3bb483f7584eae5cb69f84c080edbe88adbb492da53989ac960e32f2bdce');
INSERT INTO public.events VALUES ('748688574622', 17, '2026-12-25T18:12:05.261Z', 'main', 'tool.result', '{"id":"call_1_0","name":"write_file","text":"Wrote a.txt.","isError":false}', '6205e9958063668cdf1d4414dc96ff2a7f575b4d3735928e6c90ee305c760fee');
INSERT INTO public.events VALUES ('748688574622', 18, '2026-12-25T18:12:05.287Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"Done.","calls":[],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', '88665ea6f984ede368c21ad47c3424a6388319cbad3c33f43c1d786c66b37ff9');
INSERT INTO public.events VALUES ('748688574622', 19, '2026-12-25T18:12:05.313Z', 'main', 'dispatch.answer', '{"text":"Done."}', 'e782aed097ebfb70c34770bd91b92bfdbe25606e5408b7d497e53bc01889b1ad');
INSERT INTO public.events VALUES ('748688574622', 20, '2026-12-25T18:12:05.535Z', 'main', 'proof.tree', '{"tree":"0cda1e4bc3e7a06c6f88fc2fcb3a0c1e80ad9d82"}', 'bee9f1432b630b50d697c05dc3add7aaf37022957af34ab1b50710a73073bb72');
INSERT INTO public.events VALUES ('748688574622', 21, '2026-12-25T18:12:06.098Z', 'main', 'proof.command', '{"stage":"delivered","command":"grep -q fixed a.txt"}', '767d3a6b04687d558bf822bf95b11674110f1d95ae334a436fd984a8b788bb59');
INSERT INTO public.events VALUES ('748688574622', 22, '2026-12-25T18:12:06.374Z', 'main', 'proof.findings', '{"testsAdded":[],"testsRemoved":[],"yardstick":null}', 'f792700e6c76872a7426f25dd6eee89fa7980650e39842cab348a4db988bdb80');
INSERT INTO public.events VALUES ('748688574622', 23, '2026-12-25T18:12:06.395Z', 'main', 'criterion.result', '{"name":"grep -q fixed a.txt","kind":"check","phase":"after","outcome":"pass","detail":"Exit code 0."}', '88a9b9e50ac44e6a708ad31f9beab92fd66a6cb127e5f04e201bb72168f4fac7');
INSERT INTO public.events VALUES ('748688574622', 24, '2026-12-25T18:12:06.712Z', 'main', 'proof.command', '{"stage":"confirm","command":"grep -q fixed a.txt"}', 'f73e21e16b829b75888bfe651075131cdc140458b6a1388cec79fe841e8bec16');
INSERT INTO public.events VALUES ('748688574622', 25, '2026-12-25T18:12:07.233Z', 'main', 'proof.command', '{"stage":"confirm","command":"grep -q fixed a.txt"}', 'dcd95653a55996bc26562cd6650ce7e7ac3e669647c220a19034205312c9fbb0');
INSERT INTO public.events VALUES ('5b796ad6d116', 5, '2026-12-25T18:12:18.095Z', 'main', 'mission.baseline', '{"opened":{"baseline":"b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a","notes":[]}}', '8a5b0b806fbb64fc5a5bddace49e330e2dbc50383995c8d1d4a9c0851ef5e397');
INSERT INTO public.events VALUES ('748688574622', 26, '2026-12-25T18:12:07.442Z', 'main', 'mission.verdict', '{"status":"done","evidence":"checked","reason":null,"criteria":[{"name":"grep -q fixed a.txt","kind":"check","before":"fail","after":"pass","detail":"Exit code 0."}],"notes":["Evidence is \"checked\": a check went from failing to passing, which proves only what that check covers."]}', '7b485fefaaf9199725a81d6488f99bc14f0b017dc76531a933d77b6808bcad50');
INSERT INTO public.events VALUES ('748688574622', 27, '2026-12-25T18:12:07.716Z', 'main', 'travel.result', '{"commit":"cfa12568bf73a251bf9c5a5c0b42a83aa2f76961","tree":"0cda1e4bc3e7a06c6f88fc2fcb3a0c1e80ad9d82","bundle":["e56e2cc26d1aef967a8edd6210f68f5726fc4ceba7cf8c9ff1e4c9569fa3a1a7"]}', 'e522ea036c63dfb303a8d1a8874c092cafc210a88d19bb31306018e4508491fc');
INSERT INTO public.events VALUES ('748688574622', 28, '2026-12-25T18:12:07.731Z', 'main', 'mission.close', '{"status":"done","evidence":"checked","reason":null,"closed":{"testsAdded":[],"testsRemoved":[],"yardstick":null,"delivery":{"commit":"cfa12568bf73a251bf9c5a5c0b42a83aa2f76961","files":["a.txt"],"branch":"theseus/748688574622"}}}', 'e37fe9a5a8bb7c71a4a7bce2d2a56adb55584d56388dcede6c8d1fa787211163');
INSERT INTO public.events VALUES ('383ca201dbb4', 1, '2026-12-25T18:12:10.146Z', 'main', 'mission.open', '{"goal":"failed","criteria":[{"name":"grep -q fixed a.txt","kind":"check"}],"require":"judged","budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"spec":{"root":"/mnt/repo","folder":"","carried":[],"copied":[],"leftBehind":[],"goal":"failed","model":"anthropic/claude-sonnet-5-5","hosted":false,"roles":[{"name":"explorer","description":"It only reads: use it for a question that takes many files to answer.","prompt":"Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.","tools":["read_file","glob","grep"],"model":null}],"offers":[],"check":["grep -q fixed a.txt"],"inferred":false,"holdout":[],"holdoutFiles":[],"judge":[],"rules":[],"require":"judged","protect":[],"allowEdit":[],"knownFailing":[],"setup":null,"sandbox":"off","network":false,"askBefore":[],"contextTokens":null,"attempts":1,"budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"checkTimeoutMillis":600000,"base":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","head":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","author":{"name":"Theseus","email":"theseus@localhost"},"submodules":[],"kind":"repository","workspace":null,"luggage":{"base":["f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583"],"ignores":"29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c"}}}', 'e2b9d4c524a786fbec4f66d22df4be9bf62f16725e178704c4fad4c048b7afc9');
INSERT INTO public.events VALUES ('383ca201dbb4', 2, '2026-12-25T18:12:10.792Z', 'main', 'mission.start', '{}', '4ee54c0265fbcba16afe5a78c30cbf4c7b8ecc5bcac3ae5480b475cfcd26bd8f');
INSERT INTO public.events VALUES ('383ca201dbb4', 3, '2026-12-25T18:12:11.199Z', 'main', 'proof.command', '{"stage":"base","command":"grep -q fixed a.txt"}', '8f0df5687ae94600f904c6458e066f231e5438614c586ccc81967e7e924c50e3');
INSERT INTO public.events VALUES ('383ca201dbb4', 4, '2026-12-25T18:12:11.458Z', 'main', 'criterion.result', '{"name":"grep -q fixed a.txt","kind":"check","phase":"before","outcome":"fail","detail":"Exit code 1."}', 'ecd71b7855d51f7d3cc8556e974ff997ff2a939c56f456dd66dcc60eb99ec02c');
INSERT INTO public.events VALUES ('383ca201dbb4', 5, '2026-12-25T18:12:11.650Z', 'main', 'mission.baseline', '{"opened":{"baseline":"b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a","notes":[]}}', '2e8bceeb259e406b1b6933f6593f770eed787e269217c39170966c9c39fcefee');
INSERT INTO public.events VALUES ('383ca201dbb4', 6, '2026-12-25T18:12:11.718Z', 'main', 'message.user', '{"text":"# Goal\nfailed\n\n# Done when\n`grep -q fixed a.txt` must pass. It fails now:\n```\nExit code 1.\n```\n\n# Files in the working folder\na.txt\n\nStart by calling a tool to look at the code.\n\nThis mission may move to another machine between two steps. The files that git tracks or would add move with it. Ignored files and your own commits do not."}', 'e3ba19e9004c1a4e5c62e19315e0c7a486423731ca12eb065c142e0cab63d371');
INSERT INTO public.events VALUES ('383ca201dbb4', 7, '2026-12-25T18:12:11.791Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"","calls":[{"id":"call_0_0","name":"write_file","input":{"path":"a.txt","content":"still broken\n"}}],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', 'cf9e4e1b81134f1ea135331d53ad012c50e8015cfa0bb6343e8111fb0d4dd1b0');
INSERT INTO public.events VALUES ('383ca201dbb4', 8, '2026-12-25T18:12:11.799Z', 'main', 'tool.call', '{"id":"call_0_0","name":"write_file","input":{"path":"a.txt","content":"still broken\n"}}', 'b4fda1cac50ac77f4f59e1a03bb40b5017bade38d92c70b6a75aba97d65c9a3f');
INSERT INTO public.events VALUES ('383ca201dbb4', 12, '2026-12-25T18:12:12.352Z', 'main', 'dispatch.answer', '{"text":"Done."}', '4c58064a4cf40433d3704d35aec2a088726ad1e62ae7d1fa5b3cb66316824bbe');
INSERT INTO public.events VALUES ('383ca201dbb4', 13, '2026-12-25T18:12:12.926Z', 'main', 'proof.tree', '{"tree":"c96dbaf168e931e747f0e9c8ddfad65089236142"}', '3495a64942ef287eb4703a4ad275857098c9ea11f7ef914dd6fd7314e2363535');
INSERT INTO public.events VALUES ('383ca201dbb4', 14, '2026-12-25T18:12:13.336Z', 'main', 'proof.command', '{"stage":"delivered","command":"grep -q fixed a.txt"}', '999e01efba4da98a995fee1d504669859bd0b0506ce3990d08a0d180c1e33932');
INSERT INTO public.events VALUES ('383ca201dbb4', 15, '2026-12-25T18:12:13.452Z', 'main', 'proof.findings', '{"testsAdded":[],"testsRemoved":[],"yardstick":null}', 'c6a140fdbf5910258bbaaa2eb84060613b1fef1c824b2a6b16db583fe26dbe94');
INSERT INTO public.events VALUES ('383ca201dbb4', 16, '2026-12-25T18:12:13.460Z', 'main', 'criterion.result', '{"name":"grep -q fixed a.txt","kind":"check","phase":"after","outcome":"fail","detail":"Exit code 1."}', '2a22a336b9845b39575d8974e660388daa42f0666d99b50357f564bcf56beb80');
INSERT INTO public.events VALUES ('383ca201dbb4', 17, '2026-12-25T18:12:13.477Z', 'main', 'mission.verdict', '{"status":"failed","evidence":"none","reason":{"kind":"criteria","message":"Still failing: grep -q fixed a.txt"},"criteria":[{"name":"grep -q fixed a.txt","kind":"check","before":"fail","after":"fail","detail":"Exit code 1."}],"feedback":"Your work was checked in a clean copy, and it is not done.\n\n`grep -q fixed a.txt` fails:\n```\nExit code 1.\n```\n\nUse your tools to fix this, then answer again."}', '45e38f1ea7b41b684387e4560c1732db1f5ef8d0e4163fb0029a5dcb9eae5760');
INSERT INTO public.events VALUES ('383ca201dbb4', 18, '2026-12-25T18:12:13.917Z', 'main', 'travel.result', '{"commit":"266c68720c08ad52ebbf6ddfb6ea8c55058e3c58","tree":"c96dbaf168e931e747f0e9c8ddfad65089236142","bundle":["9fc2e68eaf893c68f5c05a9ea7dec796dfbd054680f843935d0fb9829c498b1c"]}', '86cd12391be9180871b5a6334aabadda2ce5a46da595c139f31c05f778d1392e');
INSERT INTO public.events VALUES ('383ca201dbb4', 19, '2026-12-25T18:12:13.938Z', 'main', 'mission.close', '{"status":"failed","evidence":"none","reason":{"kind":"criteria","message":"Still failing: grep -q fixed a.txt"},"closed":{"testsAdded":[],"testsRemoved":[],"yardstick":null,"delivery":{"commit":"266c68720c08ad52ebbf6ddfb6ea8c55058e3c58","files":["a.txt"],"branch":"theseus/383ca201dbb4"}}}', '63787e574c56ac201c0a516e7001e995206fa4b9df198878a7cab29cd49c800c');
INSERT INTO public.events VALUES ('5b796ad6d116', 2, '2026-12-25T18:12:17.414Z', 'main', 'mission.start', '{}', '1110324ae7d54c721af5938ebd98c63e3391e828486752e1d742609aef35b34c');
INSERT INTO public.events VALUES ('5b796ad6d116', 3, '2026-12-25T18:12:17.717Z', 'main', 'proof.command', '{"stage":"base","command":"grep -q fixed a.txt"}', '5d7340602fd06aff8c82c49068e5bfc5b3a1e0296335f14c7779ecfd23ba5007');
INSERT INTO public.events VALUES ('5b796ad6d116', 4, '2026-12-25T18:12:17.908Z', 'main', 'criterion.result', '{"name":"grep -q fixed a.txt","kind":"check","phase":"before","outcome":"fail","detail":"Exit code 1."}', '04b34ecc1d79b06a0bcafd8b2dfd0f6c8067959e9c1c10454aa730209704798d');
INSERT INTO public.events VALUES ('383ca201dbb4', 9, '2026-12-25T18:12:12.098Z', 'main', 'travel.work', '{"commit":"c65eba0f71ee9ca5e6cdeb02a8d55cafa6cf6c56","tree":"c96dbaf168e931e747f0e9c8ddfad65089236142","bundle":["32c0b3a99805d509e3ee7dc309f3c93e05f5aa3620a668f6b03fea4b850c515f"]}', '5581c2d81a29463f611130f255533b116239338c3b9fdb9f1db8b5a5ceb15f68');
INSERT INTO public.events VALUES ('383ca201dbb4', 10, '2026-12-25T18:12:12.122Z', 'main', 'tool.result', '{"id":"call_0_0","name":"write_file","text":"Wrote a.txt.","isError":false}', '7d42928c0b0d1e35cc2f0147ab2dc0222e5634997bc8e62bf30d2ee30ea6cb38');
INSERT INTO public.events VALUES ('383ca201dbb4', 11, '2026-12-25T18:12:12.263Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"Done.","calls":[],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', '615f78289c0f4904283c3a7317f011f0a18c928167287d3fe52bf870a9e5f656');
INSERT INTO public.events VALUES ('5b796ad6d116', 1, '2026-12-25T18:12:16.813Z', 'main', 'mission.open', '{"goal":"waiting","criteria":[{"name":"grep -q fixed a.txt","kind":"check"}],"require":"judged","budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"spec":{"root":"/mnt/repo","folder":"","carried":[],"copied":[],"leftBehind":[],"goal":"waiting","model":"anthropic/claude-sonnet-5-5","hosted":false,"roles":[{"name":"explorer","description":"It only reads: use it for a question that takes many files to answer.","prompt":"Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.","tools":["read_file","glob","grep"],"model":null}],"offers":[],"check":["grep -q fixed a.txt"],"inferred":false,"holdout":[],"holdoutFiles":[],"judge":[],"rules":[],"require":"judged","protect":[],"allowEdit":[],"knownFailing":[],"setup":null,"sandbox":"off","network":false,"askBefore":[],"contextTokens":null,"attempts":1,"budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"checkTimeoutMillis":600000,"base":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","head":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","author":{"name":"Theseus","email":"theseus@localhost"},"submodules":[],"kind":"repository","workspace":null,"luggage":{"base":["f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583"],"ignores":"29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c"}}}', '41c49558c8c7e8f4cb73d152cb5521562e9560f5bb4425430ddbfee189b4f4b3');
INSERT INTO public.events VALUES ('5b796ad6d116', 6, '2026-12-25T18:12:18.131Z', 'main', 'message.user', '{"text":"# Goal\nwaiting\n\n# Done when\n`grep -q fixed a.txt` must pass. It fails now:\n```\nExit code 1.\n```\n\n# Files in the working folder\na.txt\n\nStart by calling a tool to look at the code.\n\nThis mission may move to another machine between two steps. The files that git tracks or would add move with it. Ignored files and your own commits do not."}', 'baab020a47f8714d7078bb24bf0f87ba0fac321ed8bd8adcb4729849411ab726');
INSERT INTO public.events VALUES ('5b796ad6d116', 7, '2026-12-25T18:12:18.183Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"","calls":[{"id":"call_0_0","name":"ask_user","input":{"question":"Which word?"}}],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', '9909ffb1b7728516ba541e639776824fb2b20c67d0f72601a5de9cb895be6705');
INSERT INTO public.events VALUES ('5b796ad6d116', 8, '2026-12-25T18:12:18.199Z', 'main', 'tool.call', '{"id":"call_0_0","name":"ask_user","input":{"question":"Which word?"}}', 'ee900ab2fcc7befcd71f4254caa7c2dbaabc3381adbb68eaac3f408d0c85b229');
INSERT INTO public.events VALUES ('5b796ad6d116', 9, '2026-12-25T18:12:18.213Z', 'main', 'mission.wait', '{"kind":"question","message":"Which word?","subject":"b7e8e673d700"}', '89f1f50ca29d281dcf95947679d89b6919d9c0221600b2003d1a8df09d4abe19');
INSERT INTO public.events VALUES ('1009566c4b52', 1, '2026-12-25T18:12:20.520Z', 'main', 'mission.open', '{"goal":"interrupted","criteria":[{"name":"grep -q fixed a.txt","kind":"check"}],"require":"judged","budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"spec":{"root":"/mnt/repo","folder":"","carried":[],"copied":[],"leftBehind":[],"goal":"interrupted","model":"anthropic/claude-sonnet-5-5","hosted":false,"roles":[{"name":"explorer","description":"It only reads: use it for a question that takes many files to answer.","prompt":"Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.","tools":["read_file","glob","grep"],"model":null}],"offers":[],"check":["grep -q fixed a.txt"],"inferred":false,"holdout":[],"holdoutFiles":[],"judge":[],"rules":[],"require":"judged","protect":[],"allowEdit":[],"knownFailing":[],"setup":null,"sandbox":"off","network":false,"askBefore":[],"contextTokens":null,"attempts":1,"budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"checkTimeoutMillis":600000,"base":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","head":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","author":{"name":"Theseus","email":"theseus@localhost"},"submodules":[],"kind":"repository","workspace":null,"luggage":{"base":["f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583"],"ignores":"29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c"}}}', 'ea2b091188b6b1036876a92d21c95f5705c7531e8e3c2d299837dc88236ff6ff');
INSERT INTO public.events VALUES ('1009566c4b52', 2, '2026-12-25T18:12:21.329Z', 'main', 'mission.start', '{}', '2ebffcdc6f6522b8b4f738f7041bd8eed64d28193fb27b93e0b834f21a917ed2');
INSERT INTO public.events VALUES ('1009566c4b52', 3, '2026-12-25T18:12:21.579Z', 'main', 'proof.command', '{"stage":"base","command":"grep -q fixed a.txt"}', '80073252f2ab3783ae2c4e535c5dcc356b3a576ead90012414f032dc2ec11902');
INSERT INTO public.events VALUES ('1009566c4b52', 4, '2026-12-25T18:12:21.665Z', 'main', 'criterion.result', '{"name":"grep -q fixed a.txt","kind":"check","phase":"before","outcome":"fail","detail":"Exit code 1."}', 'd5cf81f2ef7053d36c64232aebb59aeed41b3d7d020f859a1b0028024d5087a2');
INSERT INTO public.events VALUES ('1009566c4b52', 5, '2026-12-25T18:12:22.216Z', 'main', 'mission.baseline', '{"opened":{"baseline":"b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a","notes":[]}}', '13ee2e22fc930f3df09d61b34093b9456aeb8aaf7bb7d7405a1c207d055c3778');
INSERT INTO public.events VALUES ('1009566c4b52', 6, '2026-12-25T18:12:22.236Z', 'main', 'message.user', '{"text":"# Goal\ninterrupted\n\n# Done when\n`grep -q fixed a.txt` must pass. It fails now:\n```\nExit code 1.\n```\n\n# Files in the working folder\na.txt\n\nStart by calling a tool to look at the code.\n\nThis mission may move to another machine between two steps. The files that git tracks or would add move with it. Ignored files and your own commits do not."}', 'bc52044674c67218ba9716a963e3584be051bcc257190f2fd621f7a556b58bce');
INSERT INTO public.events VALUES ('1009566c4b52', 7, '2026-12-25T18:12:22.268Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"","calls":[{"id":"call_0_0","name":"shell","input":{"command":"echo 1 >> ledger"}}],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', 'b038868d1a70292d8ab44365b347f15d882a99a72addf2b843ed957dcd04b932');
INSERT INTO public.events VALUES ('1009566c4b52', 8, '2026-12-25T18:12:22.273Z', 'main', 'tool.call', '{"id":"call_0_0","name":"shell","input":{"command":"echo 1 >> ledger"}}', 'f921dbc30019bddb5f51ba3b0a33dfcd4d08799acc43e3d809c16afe72768c87');
INSERT INTO public.events VALUES ('1009566c4b52', 9, '2026-12-25T18:12:22.705Z', 'main', 'travel.work', '{"commit":"ddafc8410c6b1fea6dee7e55a6e80729d1a4a171","tree":"2515a4094262ab58c2384c1418153cce81a208f5","bundle":["779b3adaaf1c4966af38d3882de503e46a17c4ce9d9fa51aa4ed73e0a8e263bd"]}', '39e40dcdc8136050129c9b196b7cb5d0781e4c2b6c32a0b8a7397455c6b8f2c0');
INSERT INTO public.events VALUES ('1009566c4b52', 10, '2026-12-25T18:12:22.715Z', 'main', 'tool.result', '{"id":"call_0_0","name":"shell","text":"(no output)\n[Exit code 0]","isError":false}', '6a64700e32ebf2d580c6ec37035722a9d1c37872c333abc353334ad12f8cef04');
INSERT INTO public.events VALUES ('1009566c4b52', 11, '2026-12-25T18:12:22.772Z', 'main', 'model.reply', '{"model":"anthropic/claude-sonnet-5-5","text":"","calls":[{"id":"call_1_0","name":"shell","input":{"command":"touch /mnt/sleeping; sleep 600"}}],"stop":"end","usage":{"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003}}', '3f4aa6ba28597314facee58657c4012c5637befa650b3443ef7cc92e02cc3646');
INSERT INTO public.events VALUES ('1009566c4b52', 12, '2026-12-25T18:12:22.777Z', 'main', 'tool.call', '{"id":"call_1_0","name":"shell","input":{"command":"touch /mnt/sleeping; sleep 600"}}', 'ce7de65e0bb8f4fa6b66ad256a62530121064b50ec1e59dfe3bb9c281858a097');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.migrations VALUES (1, '2026-12-25 18:11:52.729961+00', 'capsule');


--
-- Data for Name: missions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.missions OVERRIDING SYSTEM VALUE VALUES (5, '5b796ad6d116', 2, '927e0e02-ebdd-454f-9e89-c1009db2f10e', NULL, 9, '89f1f50ca29d281dcf95947679d89b6919d9c0221600b2003d1a8df09d4abe19', false, 0);
INSERT INTO public.missions OVERRIDING SYSTEM VALUE VALUES (7, '1009566c4b52', 2, '0f0adef7-33af-40ff-9f13-6dfb0ec30dc2', '2026-12-25 18:12:22.778931+00', 12, 'ce7de65e0bb8f4fa6b66ad256a62530121064b50ec1e59dfe3bb9c281858a097', false, 0);
INSERT INTO public.missions OVERRIDING SYSTEM VALUE VALUES (3, '383ca201dbb4', 2, 'df1cf4eb-53fb-4ad8-a0e0-a84dd8096bc0', NULL, 19, '63787e574c56ac201c0a516e7001e995206fa4b9df198878a7cab29cd49c800c', true, 0);
INSERT INTO public.missions OVERRIDING SYSTEM VALUE VALUES (1, '748688574622', 2, 'f31201aa-ca10-48df-9ac5-22cbdbec5431', NULL, 28, 'e37fe9a5a8bb7c71a4a7bce2d2a56adb55584d56388dcede6c8d1fa787211163', true, 0);


--
-- Data for Name: summaries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.summaries VALUES ('748688574622', '{"format":1,"state":{"seq":28,"hash":"e37fe9a5a8bb7c71a4a7bce2d2a56adb55584d56388dcede6c8d1fa787211163","criteria":[{"name":"grep -q fixed a.txt","kind":"check","before":"fail","after":"pass","detail":"Exit code 0."}],"summary":"Done.","usage":{"steps":4,"inputTokens":400,"outputTokens":40,"cachedTokens":0,"costUsd":0.0012000000000000001},"millis":7013,"charged":{"steps":4,"inputTokens":400,"outputTokens":40,"cachedTokens":0,"costUsd":0.0012000000000000001},"unchargedMillis":0,"lastCommand":0,"steers":[],"paused":false,"cancelled":false,"opening":{"missionId":"748688574622","seq":1,"at":"2026-12-25T18:11:58.054Z","thread":"main","type":"mission.open","data":{"goal":"done","criteria":[{"name":"grep -q fixed a.txt","kind":"check"}],"require":"judged","budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"spec":{"root":"/mnt/repo","folder":"","carried":[],"copied":[],"leftBehind":[],"goal":"done","model":"anthropic/claude-sonnet-5-5","hosted":false,"roles":[{"name":"explorer","description":"It only reads: use it for a question that takes many files to answer.","prompt":"Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.","tools":["read_file","glob","grep"],"model":null}],"offers":[],"check":["grep -q fixed a.txt"],"inferred":false,"holdout":[],"holdoutFiles":[],"judge":[],"rules":[],"require":"judged","protect":[],"allowEdit":[],"knownFailing":[],"setup":null,"sandbox":"off","network":false,"askBefore":[],"contextTokens":null,"attempts":1,"budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"checkTimeoutMillis":600000,"base":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","head":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","author":{"name":"Theseus","email":"theseus@localhost"},"submodules":[],"kind":"repository","workspace":null,"luggage":{"base":["f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583"],"ignores":"29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c"}}},"hash":"0e9403eaa2111e50e0b666fe8291453bb4aa2f71fa6b2b13dc841038eec9654e"},"lastActive":1798222327731,"baseline":{"opened":{"baseline":"b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a","notes":[]}},"verdict":{"status":"done","evidence":"checked","reason":null,"criteria":[{"name":"grep -q fixed a.txt","kind":"check","before":"fail","after":"pass","detail":"Exit code 0."}],"notes":["Evidence is \"checked\": a check went from failing to passing, which proves only what that check covers."]},"close":{"status":"done","evidence":"checked","reason":null,"closed":{"testsAdded":[],"testsRemoved":[],"yardstick":null,"delivery":{"commit":"cfa12568bf73a251bf9c5a5c0b42a83aa2f76961","files":["a.txt"],"branch":"theseus/748688574622"}},"at":"2026-12-25T18:12:07.731Z"}}}');
INSERT INTO public.summaries VALUES ('383ca201dbb4', '{"format":1,"state":{"seq":19,"hash":"63787e574c56ac201c0a516e7001e995206fa4b9df198878a7cab29cd49c800c","criteria":[{"name":"grep -q fixed a.txt","kind":"check","before":"fail","after":"fail","detail":"Exit code 1."}],"summary":"Done.","usage":{"steps":2,"inputTokens":200,"outputTokens":20,"cachedTokens":0,"costUsd":0.0006000000000000001},"millis":3146,"charged":{"steps":2,"inputTokens":200,"outputTokens":20,"cachedTokens":0,"costUsd":0.0006000000000000001},"unchargedMillis":0,"lastCommand":0,"steers":[],"paused":false,"cancelled":false,"opening":{"missionId":"383ca201dbb4","seq":1,"at":"2026-12-25T18:12:10.146Z","thread":"main","type":"mission.open","data":{"goal":"failed","criteria":[{"name":"grep -q fixed a.txt","kind":"check"}],"require":"judged","budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"spec":{"root":"/mnt/repo","folder":"","carried":[],"copied":[],"leftBehind":[],"goal":"failed","model":"anthropic/claude-sonnet-5-5","hosted":false,"roles":[{"name":"explorer","description":"It only reads: use it for a question that takes many files to answer.","prompt":"Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.","tools":["read_file","glob","grep"],"model":null}],"offers":[],"check":["grep -q fixed a.txt"],"inferred":false,"holdout":[],"holdoutFiles":[],"judge":[],"rules":[],"require":"judged","protect":[],"allowEdit":[],"knownFailing":[],"setup":null,"sandbox":"off","network":false,"askBefore":[],"contextTokens":null,"attempts":1,"budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"checkTimeoutMillis":600000,"base":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","head":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","author":{"name":"Theseus","email":"theseus@localhost"},"submodules":[],"kind":"repository","workspace":null,"luggage":{"base":["f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583"],"ignores":"29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c"}}},"hash":"e2b9d4c524a786fbec4f66d22df4be9bf62f16725e178704c4fad4c048b7afc9"},"lastActive":1798222333938,"baseline":{"opened":{"baseline":"b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a","notes":[]}},"verdict":{"status":"failed","evidence":"none","reason":{"kind":"criteria","message":"Still failing: grep -q fixed a.txt"},"criteria":[{"name":"grep -q fixed a.txt","kind":"check","before":"fail","after":"fail","detail":"Exit code 1."}],"feedback":"Your work was checked in a clean copy, and it is not done.\n\n`grep -q fixed a.txt` fails:\n```\nExit code 1.\n```\n\nUse your tools to fix this, then answer again."},"close":{"status":"failed","evidence":"none","reason":{"kind":"criteria","message":"Still failing: grep -q fixed a.txt"},"closed":{"testsAdded":[],"testsRemoved":[],"yardstick":null,"delivery":{"commit":"266c68720c08ad52ebbf6ddfb6ea8c55058e3c58","files":["a.txt"],"branch":"theseus/383ca201dbb4"}},"at":"2026-12-25T18:12:13.938Z"}}}');
INSERT INTO public.summaries VALUES ('5b796ad6d116', '{"format":1,"state":{"seq":9,"hash":"89f1f50ca29d281dcf95947679d89b6919d9c0221600b2003d1a8df09d4abe19","criteria":[{"name":"grep -q fixed a.txt","kind":"check","before":"fail","after":null,"detail":"Exit code 1."}],"summary":"","usage":{"steps":1,"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003},"millis":799,"charged":{"steps":1,"inputTokens":100,"outputTokens":10,"cachedTokens":0,"costUsd":0.00030000000000000003},"unchargedMillis":0,"lastCommand":0,"steers":[],"paused":false,"cancelled":false,"opening":{"missionId":"5b796ad6d116","seq":1,"at":"2026-12-25T18:12:16.813Z","thread":"main","type":"mission.open","data":{"goal":"waiting","criteria":[{"name":"grep -q fixed a.txt","kind":"check"}],"require":"judged","budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"spec":{"root":"/mnt/repo","folder":"","carried":[],"copied":[],"leftBehind":[],"goal":"waiting","model":"anthropic/claude-sonnet-5-5","hosted":false,"roles":[{"name":"explorer","description":"It only reads: use it for a question that takes many files to answer.","prompt":"Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.","tools":["read_file","glob","grep"],"model":null}],"offers":[],"check":["grep -q fixed a.txt"],"inferred":false,"holdout":[],"holdoutFiles":[],"judge":[],"rules":[],"require":"judged","protect":[],"allowEdit":[],"knownFailing":[],"setup":null,"sandbox":"off","network":false,"askBefore":[],"contextTokens":null,"attempts":1,"budget":{"steps":200,"tokens":20000000,"millis":3600000,"costUsd":null},"checkTimeoutMillis":600000,"base":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","head":"5c24aff562337dc9e7d6ca0d379fe8761b8935f2","author":{"name":"Theseus","email":"theseus@localhost"},"submodules":[],"kind":"repository","workspace":null,"luggage":{"base":["f82e63c0d5cfd8369d282aa9b577ddf904efabef93c8c6495c226a1b2aac2583"],"ignores":"29b71518350f5e856b12710c64abf14903323d6fded2ad747b71d1ba85ac6a2c"}}},"hash":"41c49558c8c7e8f4cb73d152cb5521562e9560f5bb4425430ddbfee189b4f4b3"},"lastActive":1798222338213,"waiting":{"kind":"question","message":"Which word?","subject":"b7e8e673d700"},"baseline":{"opened":{"baseline":"b626dbda49505b22264aa75eaad1f03208bd73317fcaff05130535b32cfd676a","notes":[]}}}}');


--
-- Name: cluster_runners_machine_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.cluster_runners_machine_id_seq', 1, true);


--
-- Name: missions_number_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.missions_number_seq', 8, true);


--
-- Name: artifacts artifacts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (mission_id, id);


--
-- Name: cluster_locks cluster_locks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cluster_locks
    ADD CONSTRAINT cluster_locks_pkey PRIMARY KEY (shard_id);


--
-- Name: cluster_runner_migrations cluster_runner_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cluster_runner_migrations
    ADD CONSTRAINT cluster_runner_migrations_pkey PRIMARY KEY (migration_id);


--
-- Name: cluster_runners cluster_runners_address_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cluster_runners
    ADD CONSTRAINT cluster_runners_address_key UNIQUE (address);


--
-- Name: cluster_runners cluster_runners_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cluster_runners
    ADD CONSTRAINT cluster_runners_pkey PRIMARY KEY (machine_id);


--
-- Name: commands commands_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.commands
    ADD CONSTRAINT commands_pkey PRIMARY KEY (mission_id, id);


--
-- Name: commands commands_sending_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.commands
    ADD CONSTRAINT commands_sending_key UNIQUE (sending);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (mission_id, seq);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (migration_id);


--
-- Name: missions missions_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.missions
    ADD CONSTRAINT missions_id_key UNIQUE (id);


--
-- Name: missions missions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.missions
    ADD CONSTRAINT missions_pkey PRIMARY KEY (number);


--
-- Name: summaries summaries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (mission_id);


--
-- Name: missions_not_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX missions_not_ended ON public.missions USING btree (number) WHERE (NOT ended);


--
-- PostgreSQL database dump complete
--


